package io.sluice.broker.parity;

import java.util.List;

/**
 * A reply of Sluice's that is not Redis's.
 *
 * @param parts the first parts of the two replies that differ
 * @param history Redis's exchanges up to the one that brought the reply
 */
record Disagreement(
    Command command, Reply expected, Reply actual, List<Reply> parts, List<Exchange> history) {
  private static final int LONGEST_OLD_REPLY = 120;

  /** The same for disagreements that likely have one cause. */
  String kind() {
    return "%s: Redis %s, Sluice %s"
        .formatted(
            command.name().replaceAll(" .*[^A-Z].*", ""),
            outline(parts.get(0)),
            outline(parts.get(1)));
  }

  private static String outline(Reply part) {
    return switch (part.type()) {
      case '-' ->
          part.toString()
              .replaceAll("'.*'", "'_'")
              .replaceAll("\\d+", "N")
              .replaceAll("(option:?) .*", "$1 _");
      case '*' -> "an array";
      case '%' -> "a map";
      case '$' -> part.text() == null ? "nil" : "a string";
      case ':' -> "an integer";
      case 'm', 's' -> "a time";
      default -> part.toString();
    };
  }

  boolean isSilence() {
    return actual.type() == '!';
  }

  /** Whether both servers should still hold the same, so that later replies can be trusted. */
  boolean isHarmless() {
    if (isSilence()
        || expected.isStatus("QUEUED")
        || actual.isStatus("QUEUED")
        || command.name().equals("EXEC")) {
      return false;
    }
    return (expected.isError() && actual.isError())
        || command
            .name()
            .matches("XINFO .*|XPENDING|X(REV)?RANGE|XREAD|COMMAND .*|KEYS|SCAN|CONFIG GET|WAIT");
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Exchange exchange : history) {
      String reply = exchange.reply().toString();
      text.append(exchange.command()).append('\n');
      text.append(
              reply.length() > LONGEST_OLD_REPLY
                  ? reply.substring(0, LONGEST_OLD_REPLY) + "..."
                  : reply)
          .append('\n');
    }
    return "%sThe replies to %s\n  Redis:  %s\n  Sluice: %s\n  first differ at %s against %s"
        .formatted(text, command, expected, actual, parts.get(0), parts.get(1));
  }
}
