package io.sluice.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** A RESP2 connection for loading and checking data, where the client's speed is not measured. */
final class Commands implements AutoCloseable {
  static final int PIPELINE_DEPTH = 1000;
  static final Duration STALL_LIMIT = Duration.ofMinutes(1);

  private final Connection connection;

  /** An entry of a reply. Its fields are names and values in turn. */
  record Entry(String id, List<?> fields) {
    /** Fails unless the first field's value is this payload. */
    void requirePayload(PayloadPool payloads, int sequence) {
      payloads.require(sequence, (byte[]) fields.get(1));
    }
  }

  Commands(int port) {
    connection = new Connection(Loopback.HOST, port);
    connection.connect();
    connection.setSoTimeout((int) STALL_LIMIT.toMillis());
  }

  /** Each argument is a byte array, or else is sent as its text. */
  Object call(Command command, Object... arguments) {
    send(command, Arrays.asList(arguments));
    return connection.getOne();
  }

  void expect(Object expected, Command command, Object... arguments) {
    requireEqual(command.name(), expected, call(command, arguments));
  }

  /** Pipelines a command {@code count} times. An error in reply to any of them ends the run. */
  void callEach(int count, Command command, IntFunction<List<?>> arguments) {
    callEach(count, command, arguments, (reply, index) -> {});
  }

  void callEach(
      int count, Command command, IntFunction<List<?>> arguments, ObjIntConsumer<Object> check) {
    for (int first = 0; first < count; first += PIPELINE_DEPTH) {
      int end = Math.min(count, first + PIPELINE_DEPTH);
      for (int i = first; i < end; i++) {
        send(command, arguments.apply(i));
      }
      for (int i = first; i < end; i++) {
        check.accept(connection.getOne(), i);
      }
    }
  }

  /** Visits a stream's entries in order, and fails unless there are this many. */
  void scan(String key, int expectedEntries, ObjIntConsumer<Entry> visit) {
    int seen = 0;
    List<Entry> page = entries(call(Command.XRANGE, key, "-", "+", "COUNT", PIPELINE_DEPTH));
    while (!page.isEmpty()) {
      for (Entry entry : page) {
        visit.accept(entry, seen++);
      }
      String after = "(" + page.get(page.size() - 1).id();
      page = entries(call(Command.XRANGE, key, after, "+", "COUNT", PIPELINE_DEPTH));
    }
    requireEqual("The number of entries in " + key, expectedEntries, seen);
  }

  void expectPending(int entries, String key, String group) {
    requireEqual("XPENDING", entries, ((List<?>) call(Command.XPENDING, key, group)).get(0));
  }

  static List<Entry> entries(Object reply) {
    return ((List<?>) reply)
        .stream()
            .map(entry -> (List<?>) entry)
            .map(entry -> new Entry(text(entry.get(0)), (List<?>) entry.get(1)))
            .toList();
  }

  /** The entries in the reply to an XREADGROUP of one stream. */
  static List<Entry> delivered(@Nullable Object reply) {
    return reply == null ? List.of() : entries(((List<?>) ((List<?>) reply).get(0)).get(1));
  }

  static String text(@Nullable Object value) {
    return value instanceof byte[] bytes ? new String(bytes, US_ASCII) : String.valueOf(value);
  }

  static void requireEqual(String what, Object expected, @Nullable Object actual) {
    if (!text(expected).equals(text(actual))) {
      throw new BenchFailure("%s was %s, not %s.".formatted(what, text(actual), text(expected)));
    }
  }

  private void send(Command command, List<?> arguments) {
    byte[][] encoded = new byte[arguments.size()][];
    Arrays.setAll(
        encoded,
        i ->
            arguments.get(i) instanceof byte[] bytes
                ? bytes
                : text(arguments.get(i)).getBytes(US_ASCII));
    connection.sendCommand(command, encoded);
  }

  @Override
  public void close() {
    connection.close();
  }
}
