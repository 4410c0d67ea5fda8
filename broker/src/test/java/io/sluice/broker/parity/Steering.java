package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.regex.Pattern;

/**
 * Sends commands to Redis, steering round those whose outcome depends on the clock or the machine,
 * or on one of the {@link RedisOddities}. It judges the words as they are after mutation, and errs
 * towards leaving a command out.
 */
final class Steering {
  static final long HOUR_MS = 3_600_000;

  /** Far longer than an episode lasts. */
  private static final long SAFE_MS = 600_000;

  private static final long LONGEST_BLOCK_MS = 3;
  private static final long PINNED_EPOCH_MS = 1_000_000_000_000L;
  private static final Pattern INTEGER = Pattern.compile("-?[1-9]\\d{0,18}|0");
  private static final Pattern NONZERO = Pattern.compile("\\s*[+-]?0*[1-9]\\d*");
  private static final Pattern PAST_ID = Pattern.compile("\\s*\\+?0*\\d{1,12}(-.*)?");

  private final Conversation redis;
  private final RedisOddities oddities;
  private final List<Long> lifetimesMs = new ArrayList<>();

  Steering(Conversation redis) {
    this.redis = redis;
    this.oddities = new RedisOddities(redis);
  }

  /** Returns Redis's reply, or null if the command was left out. */
  Reply send(Command command) {
    if (!isRepeatable(command) || oddities.couldShowIn(command)) {
      return null;
    }
    List<Command> commands = new ArrayList<>(preparationFor(command));
    int position = redis.exchanges().size() + commands.size();
    commands.add(command);
    if (TrueLag.isReportedBy(command)) {
      commands.add(TrueLag.witnessFor(command));
    }
    oddities.watch(command, () -> redis.send(commands));
    return redis.exchanges().get(position).reply();
  }

  private boolean isRepeatable(Command command) {
    return switch (command.name()) {
      case "XREAD" -> endsSoon(command);
      case "XREADGROUP" -> endsSoon(command) && claimsRepeatably(command);
      case "XPENDING" -> none(command.valuesOf("IDLE"), Steering::couldBeNearAnIdleTime);
      case "XCLAIM" -> none(List.of(command.word(4)), Steering::couldBeNearAnIdleTime);
      // Redis reserves memory for COUNT IDs, and whether it gets it depends on the machine.
      case "XAUTOCLAIM" ->
          none(List.of(command.word(4)), Steering::couldBeNearAnIdleTime)
              && none(command.valuesOf("COUNT"), count -> count > 100_000 && count < 1L << 60);
      case "XCFGSET" ->
          none(command.valuesOf("IDMP-DURATION"), seconds -> seconds > 0 && seconds < 100);
      // A record ages by its entry's ID, so one for an old entry goes at the next sweep.
      case "XIDMPRECORD" -> !PAST_ID.matcher(command.word(4)).matches();
      case "EXPIRE" -> expiresRepeatably(command, 1000);
      case "PEXPIRE" -> expiresRepeatably(command, 1);
      case "WAIT" -> none(List.of(command.word(1)), replicas -> replicas > 0);
      case "SCAN" -> scansEverything(command);
      default -> true;
    };
  }

  private boolean endsSoon(Command command) {
    return redis.inTransaction(command.connection())
        || none(
            command.valuesOf("BLOCK"),
            ms -> ms == 0 || (ms > LONGEST_BLOCK_MS && ms < Long.MAX_VALUE));
  }

  /** Idle times lie just above a whole number of hours or far from one, and below 2^42 ms. */
  private static boolean couldBeNearAnIdleTime(long minIdleMs) {
    return minIdleMs > 0 && minIdleMs < 1L << 42 && minIdleMs % HOUR_MS != 0;
  }

  /** Times cannot be set from within a transaction, nor between two reads of one key. */
  private boolean claimsRepeatably(Command command) {
    List<String> keys = keysRead(command);
    return none(command.valuesOf("CLAIM"), Steering::couldBeNearAnIdleTime)
        && !(claimsInOrder(command)
            && (redis.inTransaction(command.connection())
                || new HashSet<>(keys).size() < keys.size()));
  }

  /** GT and LT between equal lifetimes turn on whether a millisecond has passed. */
  private boolean expiresRepeatably(Command command, long unitMs) {
    Long amount = integer(command.word(2));
    if (amount == null || amount <= 0 || amount > Long.MAX_VALUE / unitMs) {
      return true;
    }
    long lifetimeMs = amount * unitMs;
    boolean tied =
        (command.has("GT") || command.has("LT"))
            && lifetimesMs.stream().anyMatch(earlier -> Math.abs(earlier - lifetimeMs) < SAFE_MS);
    lifetimesMs.add(lifetimeMs);
    return lifetimeMs >= SAFE_MS && !tied;
  }

  /** A cursor means something only to the server that made it. */
  private static boolean scansEverything(Command command) {
    List<String> counts = command.valuesOf("COUNT");
    boolean incomplete = command.words().size() % 2 == 1;
    return incomplete
        || (!NONZERO.matcher(command.word(1)).matches()
            && !counts.isEmpty()
            && none(counts, count -> count > 0 && count < 1000));
  }

  private List<Command> preparationFor(Command command) {
    if (command.name().equals("XADD") && command.has("*")) {
      // Whether this is accepted or refused, the last ID is then ahead of the clock.
      return List.of(
          Command.supporting(
              command.connection(), "XADD", command.word(1), Ids.FUTURE_MS + "-0", "f", "v"));
    }
    List<Command> claims = new ArrayList<>();
    if (command.name().equals("XREADGROUP") && claimsInOrder(command)) {
      for (String group : command.valuesOf("GROUP")) {
        keysRead(command)
            .forEach(key -> claims.addAll(distinctDeliveryTimes(command.connection(), key, group)));
      }
    }
    return claims;
  }

  /** Gives each pending entry a time of its own, out of ID order. One may stay nacked. */
  private List<Command> distinctDeliveryTimes(int connection, String key, String group) {
    List<Command> claims = new ArrayList<>();
    boolean sparedOne = false;
    for (Reply row : redis.probe(connection, "XPENDING", key, group, "-", "+", "1000").items()) {
      boolean nacked = row.at(2).number() < 0;
      if (nacked && !sparedOne) {
        sparedOne = true;
        continue;
      }
      String owner = nacked ? "keeper" : row.at(1).text();
      String time = Long.toString(PINNED_EPOCH_MS + (claims.size() + 1) * 389L % 1009 * HOUR_MS);
      claims.add(
          Command.supporting(
              connection,
              "XCLAIM",
              key,
              group,
              owner,
              "0",
              row.at(0).text(),
              "TIME",
              time,
              "JUSTID"));
    }
    return claims;
  }

  private static boolean claimsInOrder(Command command) {
    return command.has("CLAIM") && command.has("COUNT");
  }

  private static List<String> keysRead(Command command) {
    List<String> words = command.words();
    for (int i = 1; i < words.size(); i++) {
      if (words.get(i).equalsIgnoreCase("GROUP")) {
        i += 2;
      } else if (words.get(i).equalsIgnoreCase("STREAMS")) {
        return words.subList(i + 1, i + 1 + (words.size() - i - 1) / 2);
      }
    }
    return List.of();
  }

  private static boolean none(List<String> words, LongPredicate unsafe) {
    return words.stream()
        .map(Steering::integer)
        .noneMatch(value -> value != null && unsafe.test(value));
  }

  /** Returns null for a word that Redis would refuse as an integer. */
  private static Long integer(String word) {
    try {
      return INTEGER.matcher(word).matches() ? Long.valueOf(word) : null;
    } catch (NumberFormatException tooLarge) {
      return null;
    }
  }
}
