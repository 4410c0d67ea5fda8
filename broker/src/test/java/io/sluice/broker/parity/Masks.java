package io.sluice.broker.parity;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Every way in which two right replies may differ. All else must be the same, byte for byte. */
final class Masks {
  private static final char CLOCK_MS = 'm';
  private static final char CLOCK_SECONDS = 's';
  private static final Comparator<Reply> BY_TEXT = Comparator.comparing(Reply::toString);

  private final List<Command> script;
  private final long elapsedMs;

  /** No clock-made value can differ by more than the time that both servers took for the script. */
  Masks(List<Command> script, long elapsedMs) {
    this.script = script;
    this.elapsedMs = elapsedMs;
  }

  /** Returns the first parts of the replies that differ, or an empty list if they agree. */
  List<Reply> difference(Command command, Reply expected, Reply actual) {
    return expected.equals(actual)
        ? List.of()
        : difference(mask(command, expected), mask(command, actual));
  }

  private List<Reply> difference(Reply expected, Reply actual) {
    if (expected.type() != actual.type() || expected.items().size() != actual.items().size()) {
      return List.of(expected, actual);
    }
    if (expected.items().isEmpty()) {
      return expected.equals(actual) || isNear(expected, actual)
          ? List.of()
          : List.of(expected, actual);
    }
    return IntStream.range(0, expected.items().size())
        .mapToObj(i -> difference(expected.at(i), actual.at(i)))
        .filter(parts -> !parts.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private boolean isNear(Reply expected, Reply actual) {
    return switch (expected.type()) {
      case CLOCK_MS -> Math.abs(expected.number() - actual.number()) <= elapsedMs;
      case CLOCK_SECONDS -> Math.abs(expected.number() - actual.number()) <= elapsedMs / 1000 + 1;
      default -> false;
    };
  }

  private Reply mask(Command command, Reply reply) {
    return switch (command.name()) {
      case "KEYS" -> reply.sorted(BY_TEXT);
      case "SCAN" -> reply.with(1, keys -> keys.sorted(BY_TEXT));
      case "TTL" -> clockMade(CLOCK_SECONDS, reply);
      case "PTTL" -> duration(reply);
      case "EXPIRETIME" -> instant(CLOCK_SECONDS, reply);
      case "PEXPIRETIME" -> instant(reply);
      case "HELLO" -> withAny(reply, "server", "version", "id", "modules");
      case "XPENDING" ->
          command.words().size() > 3 ? reply.withEach(row -> row.with(2, Masks::duration)) : reply;
      case "XREADGROUP" -> command.has("CLAIM") ? claimingRead(command, reply) : reply;
      case "XINFO CONSUMERS" ->
          reply.withEach(
              consumer ->
                  consumer
                      .withField("idle", Masks::duration)
                      .withField("inactive", Masks::duration));
      case "XINFO STREAM" ->
          withAny(reply, "radix-tree-keys", "radix-tree-nodes")
              .withField("groups", groups -> groups.withEach(this::fullGroup));
      default -> reply;
    };
  }

  private static Reply claimingRead(Command command, Reply streams) {
    return streams.withEach(
        part ->
            streams.type() == '%'
                ? claimed(command, part)
                : part.with(1, entries -> claimed(command, entries)));
  }

  /** The order counts only with COUNT, for which {@link Steering} sets the delivery times. */
  private static Reply claimed(Command command, Reply entries) {
    Reply masked = entries.withEach(entry -> entry.with(2, Masks::duration));
    boolean claims = masked.at(0).items().size() > 2;
    return claims && !command.has("COUNT")
        ? masked.sorted(Comparator.comparing(entry -> entry.at(0) + " " + entry.at(3)))
        : masked;
  }

  private Reply fullGroup(Reply group) {
    return group
        .withField("pending", rows -> rows.withEach(row -> row.with(2, this::instant)))
        .withField("consumers", consumers -> consumers.withEach(this::fullConsumer));
  }

  private Reply fullConsumer(Reply consumer) {
    return consumer
        .withField("seen-time", this::instant)
        .withField("active-time", this::instant)
        .withField("pending", rows -> rows.withEach(row -> row.with(1, this::instant)));
  }

  private Reply instant(Reply value) {
    return instant(CLOCK_MS, value);
  }

  /** A time that some command spelled out did not come from the clock. */
  private Reply instant(char unit, Reply value) {
    boolean given =
        value.type() == ':'
            && script.stream().anyMatch(command -> command.words().contains(value.text()));
    return given ? value : clockMade(unit, value);
  }

  private static Reply duration(Reply value) {
    return clockMade(CLOCK_MS, value);
  }

  /** Negative values are codes, not times. */
  private static Reply clockMade(char unit, Reply value) {
    return value.type() == ':' && value.number() >= 0 ? Reply.of(unit, value.text()) : value;
  }

  /** Keeps only the type of these fields. */
  private static Reply withAny(Reply map, String... names) {
    Reply masked = map;
    for (String name : names) {
      masked = masked.withField(name, value -> Reply.of(value.type(), "any"));
    }
    return masked;
  }
}
