package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.MessageId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A Redis client's part of a {@link MixedLoad}. Each reply goes into a ledger as it is read. */
final class RespWork implements AutoCloseable {
  private static final int TIMEOUT_MS = 60_000;
  private static final int BATCH_ENTRIES = 100;

  private final Connection connection;

  RespWork(int port) {
    connection = new Connection("127.0.0.1", port);
    connection.connect();
    connection.setSoTimeout(TIMEOUT_MS);
  }

  void addPipelined(TopicLedger topic, int count) {
    List<byte[]> values = Stream.generate(topic::newValue).limit(count).toList();
    values.forEach(value -> sendAdd(topic, value));
    values.forEach(value -> topic.published(id(connection.getOne()), value));
  }

  /** The two ledgers number their values in step, so a pair has one serial. */
  void addPair(TopicLedger left, TopicLedger right) {
    byte[] leftValue = left.newValue();
    byte[] rightValue = right.newValue();
    send(Command.MULTI);
    sendAdd(left, leftValue);
    sendAdd(right, rightValue);
    send(Command.EXEC);
    Stream.of("OK", "QUEUED", "QUEUED")
        .forEach(reply -> assertThat(text(connection.getOne())).isEqualTo(reply));
    List<?> ids = (List<?>) connection.getOne();
    left.saw(id(ids.get(0)), leftValue);
    right.saw(id(ids.get(1)), rightValue);
  }

  /** Reads new entries or claims old ones, and acks most of them. */
  void consume(GroupLedger group, Random random) {
    List<MessageId> done = new ArrayList<>(random.nextInt(4) == 0 ? claim(group) : readNew(group));
    done.removeIf(id -> random.nextInt(10) == 0);
    if (!done.isEmpty()) {
      group.acking(done);
      Object[] arguments =
          Stream.concat(Stream.of(group.topic.name, group.name), done.stream()).toArray();
      assertThat(call(Command.XACK, arguments)).as("XACK").isEqualTo((long) done.size());
      group.acked(done);
    }
  }

  private List<MessageId> readNew(GroupLedger group) {
    String key = group.topic.name;
    Object reply =
        call(
            Command.XREADGROUP,
            "GROUP",
            group.name,
            "c",
            "COUNT",
            BATCH_ENTRIES,
            "STREAMS",
            key,
            ">");
    return reply == null ? List.of() : delivered(group, at(at(reply, 0), 1), OptionalLong.of(1));
  }

  private List<MessageId> claim(GroupLedger group) {
    Object reply = call(Command.XAUTOCLAIM, group.topic.name, group.name, "d", 0, "0-0");
    assertThat((List<?>) at(reply, 2)).as("Pending entries that are gone").isEmpty();
    return delivered(group, at(reply, 1), OptionalLong.empty());
  }

  private static List<MessageId> delivered(
      GroupLedger group, Object entries, OptionalLong attempt) {
    List<MessageId> ids = new ArrayList<>();
    for (Object entry : (List<?>) entries) {
      MessageId id = id(at(entry, 0));
      group.delivered(id, (byte[]) at(at(entry, 1), 1), attempt);
      ids.add(id);
    }
    return ids;
  }

  /** Returns how many entries that removed. */
  long trim(TopicLedger topic, MessageId below) {
    long removed = (Long) call(Command.XTRIM, topic.name, "MINID", below);
    topic.trimmedBelow(below);
    return removed;
  }

  void check(GroupLedger group) {
    String key = group.topic.name;
    Map<MessageId, Long> pending = new HashMap<>();
    List<?> page;
    String start = "-";
    do {
      page = (List<?>) call(Command.XPENDING, key, group.name, start, "+", 1000);
      for (Object row : page) {
        pending.put(id(at(row, 0)), (Long) at(row, 3));
        start = "(" + text(at(row, 0));
      }
    } while (!page.isEmpty());
    List<String> info =
        ((List<?>) call(Command.XINFO, "GROUPS", key))
            .stream()
                .map(fields -> ((List<?>) fields).stream().map(RespWork::text).toList())
                .filter(fields -> fields.get(1).equals(group.name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Group " + group.name + " is lost."));
    group.check(MessageId.parse(info.get(info.indexOf("last-delivered-id") + 1)), pending);
  }

  private void sendAdd(TopicLedger topic, byte[] value) {
    send(Command.XADD, topic.name, "*", "value", value);
  }

  private Object call(Command command, Object... arguments) {
    send(command, arguments);
    return connection.getOne();
  }

  private void send(Command command, Object... arguments) {
    connection.sendCommand(
        command,
        Stream.of(arguments)
            .map(each -> each instanceof byte[] bytes ? bytes : each.toString().getBytes(UTF_8))
            .toArray(byte[][]::new));
  }

  private static Object at(Object array, int index) {
    return ((List<?>) array).get(index);
  }

  private static MessageId id(Object reply) {
    return MessageId.parse(text(reply));
  }

  private static String text(Object reply) {
    return reply instanceof byte[] bytes ? new String(bytes, UTF_8) : String.valueOf(reply);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (JedisConnectionException expected) {
      // It could not flush to a broker that was killed. The socket is closed all the same.
    }
  }
}
