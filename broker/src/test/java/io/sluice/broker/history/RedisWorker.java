package io.sluice.broker.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.history.Handling.Answer;
import io.sluice.broker.history.Handling.Verdict;
import io.sluice.broker.testing.RespSocket;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A worker written for Redis: it knows nothing of keys, and fails by not acking. */
final class RedisWorker implements AutoCloseable {
  /** A stream's name, or one of its entries. */
  private static final Pattern PART =
      Pattern.compile(
          "\\['(" + Run.TOPIC + "[:\\d]*)' |\\['(\\d+-\\d+)' \\[[^\\[\\]]*'value' '([^']+)'");

  private record Entry(String stream, String id, String name) {}

  private final int port;
  private final String name;
  private final Handlers handlers;
  private final IntSupplier partitions;
  private final Random random;
  private RespSocket socket;

  RedisWorker(int port, String name, Handlers handlers, IntSupplier partitions, Random random) {
    this.port = port;
    this.name = name;
    this.handlers = handlers;
    this.partitions = partitions;
    this.random = random;
  }

  void read() {
    List<String> streams = streams();
    String command =
        "XREADGROUP GROUP %s %s COUNT %d BLOCK 40 STREAMS %s%s"
            .formatted(
                handlers.group,
                name,
                random.nextInt(1, 5),
                String.join(" ", streams),
                " >".repeat(streams.size()));
    Handling.Source source = Run.asking(name);
    work(source, entries(null, call(command)));
  }

  void claim() {
    List<String> streams = streams();
    String stream = streams.get(random.nextInt(streams.size()));
    String command = "XAUTOCLAIM %s %s %s 100 0 COUNT 3".formatted(stream, handlers.group, name);
    Handling.Source source = Run.asking(name);
    work(
        source,
        handlers.claim(source.askedUs(), () -> entries(stream, call(command)), Entry::name));
  }

  private void work(Handling.Source source, List<Entry> entries) {
    Map<Entry, Handling> done = new LinkedHashMap<>();
    for (Entry entry : entries) {
      Handlers.Plan plan = handlers.plan(entry.name());
      Verdict verdict = plan.verdict() == Verdict.SUCCEED ? Verdict.SUCCEED : Verdict.ABANDON;
      done.put(
          entry,
          Handlers.run(source, entry.name(), 0, 0, new Handlers.Plan(verdict, plan.workUs())));
    }
    done.forEach(
        (entry, handling) ->
            handlers.record(
                handling.succeeded() ? handling.answered(ack(entry), Clock.nowUs()) : handling));
  }

  private Answer ack(Entry entry) {
    try {
      String reply = call("XACK %s %s %s".formatted(entry.stream(), handlers.group, entry.id()));
      assertThat(reply).isIn(":0", ":1");
      return reply.equals(":1") ? Answer.ACCEPTED : Answer.IGNORED;
    } catch (UncheckedIOException lost) {
      return Answer.UNKNOWN;
    }
  }

  private List<String> streams() {
    int count = partitions.getAsInt();
    return count == 1
        ? List.of(Run.TOPIC)
        : IntStream.range(0, count).mapToObj(partition -> Run.TOPIC + ":" + partition).toList();
  }

  private static List<Entry> entries(String claimedStream, String reply) {
    // A topic's only stream gets another name when partitions are added.
    if (reply.startsWith("-")) {
      assertThat(reply).matches("-(NOGROUP No such key '" + Run.TOPIC + "'|UNBLOCKED).*");
    }
    List<Entry> entries = new ArrayList<>();
    String stream = claimedStream;
    for (Matcher part = PART.matcher(reply); part.find(); ) {
      if (part.group(1) != null) {
        stream = part.group(1);
      } else {
        entries.add(new Entry(stream, part.group(2), part.group(3)));
      }
    }
    return entries;
  }

  private String call(String command) {
    try {
      if (socket == null) {
        socket = new RespSocket(port);
      }
      return socket.call(command);
    } catch (UncheckedIOException lost) {
      close();
      throw lost;
    }
  }

  @Override
  public void close() {
    if (socket != null) {
      socket.close();
      socket = null;
    }
  }
}
