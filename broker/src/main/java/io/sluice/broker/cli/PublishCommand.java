package io.sluice.broker.cli;

import io.sluice.client.SluiceException;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Futures;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice publish}. */
@Command(
    name = "publish",
    description =
        "Publishes each line of standard input as a message, and waits until all are on disk.")
final class PublishCommand implements Runnable {
  private record FailedLine(long number, Throwable cause) {}

  @Mixin final ServerOption server = new ServerOption();

  @Parameters(paramLabel = "TOPIC", description = "The topic. It is created if it is missing.")
  String topic = "";

  @Option(
      names = "--raw",
      description = "Keeps a carriage return at the end of a line, and a byte-order mark.")
  boolean raw;

  private final AtomicLong stored = new AtomicLong();
  private final AtomicReference<FailedLine> firstFailed = new AtomicReference<>();

  @Override
  public void run() {
    Checks.topic(topic);
    try (Producer producer = Producer.connect(server.url)) {
      ServerOption.requireBroker(producer.ping());
      sendLines(producer, new LineReader(System.in, raw));
    } catch (IOException e) {
      throw new Failure(e.getMessage() + ". Lines published: " + stored + ".", e);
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
                  stored),
          failed.cause());
    }
  }

  private void sendLines(Producer producer, LineReader lines) throws IOException {
    long count = 0;
    for (byte[] line; firstFailed.get() == null && (line = lines.next()) != null; ) {
      long number = ++count;
      Futures.onDone(
          producer.send(topic, line),
          id -> stored.incrementAndGet(),
          cause ->
              firstFailed.updateAndGet(
                  first ->
                      first == null || number < first.number()
                          ? new FailedLine(number, cause)
                          : first));
    }
  }
}
