package io.sluice.broker.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Random commands on a few streams, of every kind that changes what an import copies. */
final class RandomTraffic {
  static final List<String> KEYS = List.of("orders", "a b\r\n\u00ff\u0000", "");

  private static final List<String> GROUPS = List.of("billing", "\u00fe\u0000", "");
  private static final List<String> CONSUMERS = List.of("ann", "bob", "\u0080", "");
  private static final List<String> FIELDS = List.of("key", "value", "value", "", "\u00ff");

  private final RedisView redis;
  private final Random random;
  private final Map<String, List<String>> ids = new HashMap<>();
  private long ms = 1;
  private long seq;

  RandomTraffic(RedisView redis, Random random) {
    this.redis = redis;
    this.random = random;
    KEYS.forEach(key -> ids.put(key, new ArrayList<>(List.of("0-1"))));
  }

  void run(int commands) {
    for (int i = 0; i < commands; i++) {
      step(any(KEYS), any(GROUPS), any(CONSUMERS));
    }
  }

  private void step(String key, String group, String consumer) {
    String id = any(ids.get(key));
    boolean rarely = random.nextInt(4) == 0;
    switch (random.nextInt(24)) {
      case 0, 1, 2, 3 -> add(key);
      case 4, 5 -> redis.attempt("XGROUP", "CREATE", key, group, rarely ? "$" : "0", "MKSTREAM");
      case 6, 7, 8 ->
          redis.attempt(
              "XREADGROUP",
              "GROUP",
              group,
              consumer,
              "COUNT",
              1 + random.nextInt(30),
              "STREAMS",
              key,
              rarely ? "0" : ">");
      case 9, 10 -> redis.attempt("XACK", key, group, id, any(ids.get(key)));
      case 11, 12 -> redis.attempt("XDEL", key, id, any(ids.get(key)));
      case 13, 14 ->
          redis.attempt(
              "XCLAIM",
              key,
              group,
              consumer,
              0,
              id,
              "IDLE",
              60_000 * random.nextInt(99),
              "RETRYCOUNT",
              random.nextInt(9),
              "FORCE");
      case 15 -> redis.attempt("XAUTOCLAIM", key, group, consumer, 0, id, "COUNT", 5);
      case 16 ->
          redis.attempt(
              "XNACK", key, group, any(List.of("SILENT", "FAIL", "FATAL")), "IDS", 1, id, "FORCE");
      case 17 ->
          redis.attempt("XGROUP", rarely ? "DELCONSUMER" : "CREATECONSUMER", key, group, consumer);
      case 18 -> redis.attempt("XTRIM", key, "MAXLEN", rarely ? random.nextInt(3) * 10 : 300);
      case 19 ->
          redis.attempt("XGROUP", "SETID", key, group, id, "ENTRIESREAD", random.nextInt(99) - 1);
      case 20 -> redis.attempt("XSETID", key, nextId());
      case 21 -> redis.attempt("PEXPIRE", key, 3_600_000L * (1 + random.nextInt(9)));
      case 22 -> redis.attempt("PERSIST", key);
      default -> {
        if (rarely) {
          redis.attempt("XGROUP", "DESTROY", key, group);
        }
      }
    }
  }

  private void add(String key) {
    for (int entries = 1 + random.nextInt(12); entries > 0; entries--) {
      List<Object> words = new ArrayList<>(List.of("XADD", key, nextId()));
      for (int fields = 1 + random.nextInt(3); fields > 0; fields--) {
        byte[] value = new byte[random.nextInt(random.nextInt(20) == 0 ? 3000 : 20)];
        random.nextBytes(value);
        words.addAll(List.of(any(FIELDS), new String(value, ISO_8859_1)));
      }
      ids.get(key).add((String) redis.call(words.toArray()));
    }
  }

  private String nextId() {
    if (random.nextInt(5) == 0) {
      // Now and then, the top bit of a half.
      ms += random.nextInt(300) == 0 && ms > 0 ? Long.MIN_VALUE : 1 + random.nextInt(999);
      seq = random.nextInt(9) == 0 ? Long.MAX_VALUE - 2 : 0;
    } else {
      seq += random.nextInt(9) == 0 ? 70 : 1;
    }
    return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(seq);
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
