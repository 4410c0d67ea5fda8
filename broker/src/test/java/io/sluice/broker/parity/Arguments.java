package io.sluice.broker.parity;

import static io.sluice.broker.parity.Steering.HOUR_MS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Draws the arguments of one episode from few names, and IDs from near those that Redis showed. */
final class Arguments {
  private static final List<String> ODD_NAMES =
      List.of(
          "\377\376",
          "a\0b",
          "two words",
          "line\r\nend",
          "caf\303\251",
          "\303(",
          "*",
          "[s]",
          "S",
          "'%s'",
          "n".repeat(200));
  private static final List<String> GLOBS =
      List.of(
          "*",
          "*",
          "?",
          "s",
          "s*",
          "*e",
          "[st]",
          "[^s]*",
          "[a-t]",
          "[t-a]*",
          "\\*",
          "\\[*",
          "[",
          "[s",
          "[]",
          "[^]",
          "s\\",
          "[\\]]",
          "[s-]",
          "??*",
          "**?",
          "\377*",
          "[\200-\377]*",
          "*\0*",
          "");
  private static final long FUTURE_SECONDS = 5_000_000_000L;

  private final Random random;
  private final List<String> keys;
  private final List<String> groups;
  private final List<String> consumers;
  private final Map<String, List<String>> addedIds = new HashMap<>();
  private final Map<String, List<String>> deliveredIds = new HashMap<>();
  private String key;
  private long newestMs;

  Arguments(Random random) {
    this.random = random;
    keys = names("s", "t");
    groups = names("g", "h");
    consumers = names("c", "d");
    key = keys.get(0);
    newestMs = oneIn(6) ? 1 : Ids.FUTURE_MS;
  }

  /** The first is the most likely. */
  private List<String> names(String usual, String other) {
    String first = oneIn(10) ? pick(ODD_NAMES) : usual;
    return List.of(first, first, first, oneIn(3) ? pick(ODD_NAMES) : other);
  }

  List<String> keys() {
    return keys.stream().distinct().toList();
  }

  List<String> groups() {
    return List.of(groups.get(0), groups.get(3));
  }

  void learn(Command command, Reply reply) {
    if (command.name().equals("XADD") && reply.type() == '$' && reply.text() != null) {
      addedIds.computeIfAbsent(command.word(1), unused -> new ArrayList<>()).add(reply.text());
      long ms = Ids.ms(reply.text());
      if (ms > newestMs && ms < 2 * Ids.FUTURE_MS) {
        newestMs = ms;
      }
    } else if (command.name().equals("XREADGROUP") && !reply.items().isEmpty()) {
      Reply stream = reply.type() == '%' ? reply : reply.at(0);
      for (Reply entry : stream.at(1).items()) {
        deliveredIds
            .computeIfAbsent(stream.at(0).text(), unused -> new ArrayList<>())
            .add(entry.at(0).text());
      }
    }
  }

  String fill(String word) {
    return switch (word) {
      case "Key?" -> nextKey();
      case "Spare?" -> pick("spare", "spare", "stone");
      case "Group?" -> pick(groups);
      case "Consumer?" ->
          oneIn(8) ? "e" : pick(consumers.get(0), pick(consumers), consumers.get(3));
      case "Field?" -> pick("f", "f", "f", "key", "value", "", "\377");
      case "Value?" -> pick("v", "v", "w", "7", "-0", "", "\0\r\n\200");
      case "Producer?" -> pick("p", "p", "p", "q", "\377\0");
      case "Token?" -> pick("i", "j", "k", "l", "\0");
      case "User?" -> pick("default", "default", "nobody");
      case "Label?" -> pick("worker", "a-1.0", "", "two words", "\377", "a\nb");
      case "Glob?" -> pick(GLOBS);
      case "Db?" -> pick("0", "1", "1", "15", "16", "-1");
      case "Condition?" -> pick("NX", "XX", "GT", "LT");
      case "Count?" -> pick("0", "1", "1", "2", "3", "5", "10", "100");
      case "Length?" -> Integer.toString(random.nextInt(oneIn(2) ? 8 : 30));
      case "Read?" -> Integer.toString(random.nextInt(-2, 20));
      case "Next?" -> nextId();
      case "Id?" -> near(recent(addedIds, 12));
      case "Old?" -> near(recent(addedIds, 30));
      case "Held?" -> oneIn(6) ? fill("Id?") : recent(deliveredIds, 8);
      case "Bound?" ->
          oneIn(8)
              ? pick("-", "+", "(0-0", "(" + Ids.MAX, Ids.MAX)
              : pick("", "", "(") + fill("Id?");
      case "From?" -> pick("0", "$", "+", fill("Id?"), fill("Id?"));
      case "Since?" -> pick(">", ">", "0", "0", fill("Held?"));
      case "MinIdle?" -> Long.toString(HOUR_MS * pick(List.of(0, 0, 0, 1, 3)));
      case "Idle?" -> Long.toString(HOUR_MS * pick(List.of(0, 2, 2, 4, -1)));
      case "Time?" ->
          pick("1500000000000", "1600000000000", "1", "-1", Long.toString(Ids.FUTURE_MS));
      case "Seconds?" -> orPast(3600L * random.nextInt(1, 200));
      case "Millis?" -> orPast(HOUR_MS * random.nextInt(1, 200));
      case "AtSeconds?" -> orPast(FUTURE_SECONDS + random.nextInt(3));
      case "AtMillis?" -> orPast(FUTURE_SECONDS * 1000 + 250L * random.nextInt(9));
      default -> word;
    };
  }

  private String nextKey() {
    key = pick(keys);
    return key;
  }

  private String nextId() {
    if (oneIn(2)) {
      return newestMs + "-*";
    }
    newestMs += 1 + random.nextInt(2);
    return newestMs + pick("", "-0", "-*", "-1", "-5", oneIn(10) ? "-" + Ids.MAX_PART : "-0");
  }

  private String recent(Map<String, List<String>> idsByKey, int window) {
    List<String> ids = idsByKey.getOrDefault(key, List.of(newestMs + "-0"));
    return ids.get(ids.size() - 1 - random.nextInt(Math.min(window, ids.size())));
  }

  private String near(String id) {
    String ms = Long.toUnsignedString(Ids.ms(id));
    return switch (random.nextInt(10)) {
      case 0 -> ms;
      case 1 -> ms + "-" + Long.toUnsignedString(Ids.sequence(id) + 1);
      case 2 -> Long.toUnsignedString(Ids.ms(id) + 1) + "-0";
      default -> id;
    };
  }

  private String orPast(long time) {
    return oneIn(12) ? pick("0", "-5") : Long.toString(time);
  }

  private boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
