package io.sluice.broker.importing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** Redis or Sluice as a Redis client sees it, which shares no code with the import. */
public final class RedisView implements AutoCloseable {
  private final Jedis jedis;

  public RedisView(int port) {
    jedis = new Jedis("127.0.0.1", port, 60_000);
  }

  public Jedis jedis() {
    return jedis;
  }

  /** Each character is a byte, in the words and in the reply. */
  public Object call(Object... words) {
    byte[][] bytes =
        Arrays.stream(words)
            .map(word -> word.toString().getBytes(ISO_8859_1))
            .toArray(byte[][]::new);
    return decoded(jedis.sendCommand(() -> bytes[0], Arrays.copyOfRange(bytes, 1, bytes.length)));
  }

  public Object line(String line) {
    return call((Object[]) line.split(" ", -1));
  }

  public List<?> list(Object... words) {
    return (List<?>) call(words);
  }

  /** For a random command, which may not apply, or not exist in this version. */
  void attempt(Object... words) {
    try {
      call(words);
    } catch (JedisDataException refused) {
      // The history goes on without it.
    }
  }

  private static Object decoded(Object reply) {
    if (reply instanceof List<?> list) {
      return list.stream().map(RedisView::decoded).toList();
    }
    return reply instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : reply;
  }

  /** Requires that the copy gives the source's replies, in every field that the source has. */
  public static void assertAgree(RedisView source, RedisView copy, String key) {
    assertSamePages(
        start -> source.list("XRANGE", key, start, "+", "COUNT", 5000),
        start -> copy.list("XRANGE", key, start, "+", "COUNT", 5000),
        (one, other) -> assertEquals(one, other));
    assertSameFields(
        source.call("XINFO", "STREAM", key),
        copy.call("XINFO", "STREAM", key),
        "length last-generated-id entries-added max-deleted-entry-id groups first-entry last-entry");
    assertClose(source.call("PTTL", key), copy.call("PTTL", key));

    List<?> groups = source.list("XINFO", "GROUPS", key);
    List<?> copiedGroups = copy.list("XINFO", "GROUPS", key);
    assertThat(copiedGroups).hasSameSizeAs(groups);
    for (int i = 0; i < groups.size(); i++) {
      assertSameFields(
          groups.get(i),
          copiedGroups.get(i),
          "name consumers pending last-delivered-id entries-read");
      assertGroupsAgree(source, copy, key, fields(groups.get(i)).get("name"));
    }
  }

  private static void assertGroupsAgree(
      RedisView source, RedisView copy, String key, Object group) {
    List<?> consumers = source.list("XINFO", "CONSUMERS", key, group);
    List<?> copied = copy.list("XINFO", "CONSUMERS", key, group);
    assertThat(copied).hasSameSizeAs(consumers);
    for (int i = 0; i < consumers.size(); i++) {
      assertSameFields(consumers.get(i), copied.get(i), "name pending");
      for (String age : List.of("idle", "inactive")) {
        if (fields(consumers.get(i)).containsKey(age)) {
          assertClose(fields(consumers.get(i)).get(age), fields(copied.get(i)).get(age));
        }
      }
    }
    assertSamePages(
        start -> source.list("XPENDING", key, group, start, "+", 2000),
        start -> copy.list("XPENDING", key, group, start, "+", 2000),
        (one, other) -> {
          assertEquals(
              List.of(one.get(0), one.get(1), one.get(3)),
              List.of(other.get(0), other.get(1), other.get(3)));
          assertClose(one.get(2), other.get(2));
        });
  }

  private static void assertSamePages(
      Function<String, List<?>> source,
      Function<String, List<?>> copy,
      BiConsumer<List<?>, List<?>> check) {
    for (String start = "-"; ; ) {
      List<?> page = source.apply(start);
      List<?> copied = copy.apply(start);
      assertEquals(page.size(), copied.size(), "The size of the page from " + start);
      for (int i = 0; i < page.size(); i++) {
        check.accept((List<?>) page.get(i), (List<?>) copied.get(i));
      }
      if (page.size() < 2000) {
        return;
      }
      start = "(" + ((List<?>) page.get(page.size() - 1)).get(0);
    }
  }

  private static void assertSameFields(Object original, Object copied, String names) {
    Map<Object, Object> expected = fields(original);
    expected.keySet().retainAll(List.of(names.split(" ", -1)));
    assertThat(fields(copied)).containsAllEntriesOf(expected);
  }

  /** The two are asked one after the other, on a machine that may be busy. -1 is no age. */
  private static void assertClose(Object ageMs, Object copiedAgeMs) {
    assertThat((long) copiedAgeMs)
        .isCloseTo((long) ageMs, within((long) ageMs == -1 ? 0L : 10_000L));
  }

  public static Map<Object, Object> fields(Object reply) {
    List<?> list = (List<?>) reply;
    Map<Object, Object> fields = new HashMap<>();
    for (int i = 0; i < list.size(); i += 2) {
      fields.put(list.get(i), list.get(i + 1));
    }
    return fields;
  }

  @Override
  public void close() {
    jedis.close();
  }
}
