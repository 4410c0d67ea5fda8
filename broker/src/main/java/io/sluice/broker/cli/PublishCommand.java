package io.sluice.broker.cli;

import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Futures;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice publish}. */
@Command(
    name = "publish",
    description =
        "Publishes each line of standard input as a message, and waits until all are on disk.")
final class PublishCommand implements Runnable {
  private record FailedLine(long number, Throwable cause) {}

  private record Counts(long stored, long duplicates) {}

  private static final Layout<Counts> COUNTS =
      new Layout<Counts>()
          .jsonOnly("stored", Counts::stored)
          .jsonOnly("duplicates", Counts::duplicates);

  @Mixin final ServerOption server = new ServerOption();

  @Parameters(paramLabel = "TOPIC", description = "The topic. It is created if it is missing.")
  String topic = "";

  @Mixin final LineFormat.Options options = new LineFormat.Options();

  private final AtomicLong confirmed = new AtomicLong();
  private final AtomicLong duplicates = new AtomicLong();
  private final AtomicReference<FailedLine> firstFailed = new AtomicReference<>();

  @Override
  public void run() {
    LineFormat format = new LineFormat(topic, options);
    try (Producer producer = server.client(Producer::builder).connect()) {
      ServerOption.requireBroker(producer.ping());
      sendLines(producer, new LineReader(System.in, options.kind()), format);
    } catch (IOException e) {
      throw new Failure(
          Exit.BAD_INPUT, e.getMessage() + ". Lines published: " + confirmed + ".", e);
    }
    FailedLine failed = firstFailed.get();
    if (failed != null) {
      boolean unknown = failed.cause() instanceof SluiceException e && e.outcomeUnknown();
      throw new Failure(
          "Line %d %s published. %s Lines confirmed: %s."
              .formatted(
                  failed.number(),
                  unknown ? "may not have been" : "was not",
                  failed.cause().getMessage(),
                  confirmed),
          failed.cause());
    }
    Counts counts = new Counts(confirmed.get() - duplicates.get(), duplicates.get());
    if (options.json) {
      Listing<Counts> report = new JsonLines<>(COUNTS, new StandardOutput());
      report.add(counts);
      report.flush();
    } else if (counts.duplicates() > 0) {
      Main.note(
          "Lines stored: %d. Duplicates left out: %d."
              .formatted(counts.stored(), counts.duplicates()));
    }
  }

  private void sendLines(Producer producer, LineReader lines, LineFormat format)
      throws IOException {
    long count = 0;
    try (ProgressLine progress = ProgressLine.besideInput()) {
      for (byte[] line; firstFailed.get() == null && (line = lines.next()) != null; ) {
        long number = ++count;
        OutgoingMessage message = format.messageOf(line, number);
        if (message != null) {
          Futures.onDone(producer.send(message), this::count, cause -> fail(number, cause));
        }
        progress.count("Published", confirmed.get());
      }
    }
  }

  private void count(SendResult result) {
    confirmed.incrementAndGet();
    if (result.duplicate()) {
      duplicates.incrementAndGet();
    }
  }

  private void fail(long number, Throwable cause) {
    firstFailed.updateAndGet(
        first -> first == null || number < first.number() ? new FailedLine(number, cause) : first);
  }
}
