package io.sluice.bench;

import io.sluice.client.Admin;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.TopicInfo;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** What a million delayed messages cost while they wait, and how late they come after a kill -9. */
final class DelayTrial {
  private static final String NAME = SluiceServer.NAME;
  private static final String TOPIC = "t";
  private static final Map<String, String> SMALL_MEMORY = Map.of("SLUICE_MEMORY", "512m");
  private static final Duration STALL_LIMIT = Duration.ofMinutes(10);

  /** They fall due at 50,000 a second. */
  private static final int MESSAGES_PER_MS = 50;

  private DelayTrial() {}

  static Trial trial() {
    return new Trial(
        "delay",
        List.of(NAME),
        List.of(
            new Trial.Case(
                "in-order",
                (workspace, options, figures) -> measure(false, workspace, options, figures)),
            new Trial.Case(
                "scattered",
                (workspace, options, figures) -> measure(true, workspace, options, figures))));
  }

  private static void measure(
      boolean scattered, Workspace workspace, Options options, Figures figures) throws Exception {
    int messages = options.scaled(1_000_000);
    int spreadMs = 1 + messages / MESSAGES_PER_MS;
    Server server = Server.sluice(workspace, NAME, SMALL_MEMORY);
    server.start();
    // Publishing and restarting must be over by then.
    Instant firstDue = Instant.now().plusMillis(10_000 + messages / 200);
    SplittableRandom random = new SplittableRandom(1);
    long startNanos = System.nanoTime();
    publish(
        server,
        messages,
        new PayloadPool(options.valueBytes),
        sequence ->
            firstDue.plusMillis(scattered ? random.nextInt(spreadMs) : sequence / MESSAGES_PER_MS));
    figures.put(NAME, "count", messages);
    figures.put(
        NAME, "publishMessagesPerSecond", messages / ((System.nanoTime() - startNanos) / 1e9));
    server.process().kill();
    figures.put(NAME, "restartSeconds", server.start());
    try (Admin admin = Admin.connect(server.url())) {
      TopicInfo waiting =
          await(admin, topic -> topic.delayed() == messages || topic.messages() > 0);
      if (waiting.messages() > 0) {
        throw new BenchFailure(
            Instant.now().isBefore(firstDue)
                ? "A message came early."
                : "The messages fell due before they were measured.");
      }
      figures.put(NAME, "indexedSeconds", server.process().ageSeconds());
      figures.put(
          NAME, "bytesPerMessage", server.metric(SluiceMetrics.DATA_MEMORY_BYTES) / messages);
      long arrived = await(admin, topic -> topic.delayed() == 0).messages();
      if (arrived != messages) {
        throw new BenchFailure("%d of %d messages came.".formatted(arrived, messages));
      }
    }
    figures.put(
        NAME,
        "lastIsLateSeconds",
        Duration.between(firstDue.plusMillis(spreadMs - 2), Instant.now()).toMillis() / 1e3);
    figures.put(NAME, "blockReads", server.metric(SluiceMetrics.BLOCK_READS));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The flush gets the outcomes.
  private static void publish(
      Server server, int messages, PayloadPool payloads, IntFunction<Instant> dueOf) {
    try (Producer producer = Producer.connect(server.url())) {
      for (int sequence = 0; sequence < messages; sequence++) {
        producer.send(
            OutgoingMessage.of(TOPIC, payloads.payload(sequence))
                .withDeliverAt(dueOf.apply(sequence)));
      }
      producer.flush().join();
    }
  }

  private static TopicInfo await(Admin admin, Predicate<TopicInfo> wanted)
      throws InterruptedException {
    for (Deadline deadline = new Deadline(STALL_LIMIT); !deadline.hasPassed(); Thread.sleep(20)) {
      TopicInfo topic = admin.describeTopic(TOPIC).join();
      if (wanted.test(topic)) {
        return topic;
      }
    }
    throw new BenchFailure(
        "The delayed messages had not all come after %d minutes."
            .formatted(STALL_LIMIT.toMinutes()));
  }
}
