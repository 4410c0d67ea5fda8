package io.sluice.broker.cli;

import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice consume}. */
@Command(
    name = "consume",
    description =
        "Prints each message's value on a line, and then acks it. It waits for more until stopped.")
final class ConsumeCommand implements Runnable {
  private static final int BATCH_MESSAGES = 10_000;

  /** Short, so that a signal can wait for the poll in hand and leave nothing pending. */
  private static final Duration POLL = Duration.ofMillis(250);

  private static final long STOP_TIMEOUT_SECONDS = 2;

  @Mixin final ServerOption server = new ServerOption();

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic = "";

  @Option(
      names = "--group",
      required = true,
      paramLabel = "GROUP",
      description = "The group. A missing one is created at the oldest message.")
  String group = "";

  @Option(names = "--max", paramLabel = "N", description = "Takes N messages, and exits.")
  long max = Long.MAX_VALUE;

  @Option(names = "--drain", description = "Exits when there is nothing to take.")
  boolean drain;

  private final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();
  private volatile List<Message> printing = List.of();
  private volatile boolean signalled;

  @Override
  public void run() {
    if (max < 0) {
      throw new IllegalArgumentException("--max must not be negative.");
    }
    // System.out would swallow a failed write, and the messages would be acked unseen.
    OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);
    try (Consumer consumer = Consumer.builder(server.url).name("sluice-cli").connect()) {
      ServerOption.requireBroker(consumer.ping());
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> finishBatch(consumer), "sluice-shutdown"));
      long left = max;
      while (left > 0 && !signalled) {
        int count = (int) Math.min(left, BATCH_MESSAGES);
        List<Message> batch =
            consumer.fetch(topic, group, count, drain ? Duration.ZERO : POLL).join();
        if (drain && batch.isEmpty()) {
          reportPending(consumer);
          return;
        }
        printing = batch;
        print(batch, out, consumer);
        printing = List.of();
        consumer.ack(batch).join();
        left -= batch.size();
      }
    } finally {
      finished.complete(null);
    }
  }

  private static void print(List<Message> batch, OutputStream out, Consumer consumer) {
    try {
      for (Message message : batch) {
        out.write(message.value());
        out.write('\n');
      }
      out.flush();
    } catch (IOException e) {
      consumer.nack(batch, Duration.ZERO).join();
      throw new Failure(
          "Cannot write the output (%s). The last %d messages went back to the group."
              .formatted(e.getMessage(), batch.size()),
          e);
    }
  }

  private void reportPending(Consumer consumer) {
    if (!consumer.listPending(topic, group, MessageId.START, 1).join().items().isEmpty()) {
      System.err.println(
          "sluice: The group still has messages that others hold, or that wait for a retry.");
    }
  }

  /** Lets the batch in hand be printed and acked, or gives it back if the output is blocked. */
  private void finishBatch(Consumer consumer) {
    signalled = true;
    awaitBriefly(finished);
    awaitBriefly(consumer.nack(printing, Duration.ZERO));
  }

  private static void awaitBriefly(CompletableFuture<?> step) {
    step.handle((value, failure) -> true)
        .completeOnTimeout(false, STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .join();
  }
}
