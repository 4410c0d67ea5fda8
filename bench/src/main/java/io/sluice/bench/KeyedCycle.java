package io.sluice.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.consumer.Subscription;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** The cycle with keys, which several consumers must each see in order. */
record KeyedCycle(String name, int concurrency, Trouble trouble) implements CycleContender {
  static final int KEYS = 10_000;
  static final int CONSUMERS = 4;

  /** Below this part of an even share, a consumer does not count as having worked. */
  private static final double LEAST_SHARE = 0.25;

  private static final int LEAST_MESSAGES_TO_JUDGE = 5_000_000;
  private static final byte[] STUCK_KEY = "stuck".getBytes(US_ASCII);
  private static final byte[] STUCK_VALUE = {};
  private static final byte[][] KEY_BYTES =
      IntStream.range(0, KEYS)
          .mapToObj(key -> ("key-" + key).getBytes(US_ASCII))
          .toArray(byte[][]::new);

  /** What the handler does with one further key, whose messages are not counted. */
  enum Trouble {
    NONE,
    FAILS,
    HANGS
  }

  @Override
  public String settings() {
    return "%d keys, %d consumers with a concurrency of %d, stuck key: %s"
        .formatted(KEYS, CONSUMERS, concurrency, trouble.name().toLowerCase(Locale.ROOT));
  }

  @Override
  public ChildProcess startServer(Workspace workspace, Path dataDirectory, int port)
      throws IOException {
    return new SluiceCycle(name).startServer(workspace, dataDirectory, port);
  }

  @Override
  public Clients open(int port, String topic, Arrivals arrivals) {
    return new KeyedClients(SdkTarget.open(port), topic, arrivals);
  }

  /** Keys come in no pattern, so that no batch is free of those that others hold. */
  private static int keyOf(int sequence) {
    long mixed = sequence * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed >>> 32) * KEYS) >>> 32);
  }

  private final class KeyedClients extends SdkClients {
    private final int[] nextOfKey = new int[KEYS];
    private final CountDownLatch roundOver = new CountDownLatch(1);
    private int sent;

    KeyedClients(SdkTarget target, String topic, Arrivals arrivals) {
      super(target, topic, arrivals);
      for (int i = 0; i < CONSUMERS; i++) {
        add(
            consumer ->
                consumer
                    .subscription(topic, GROUP)
                    .concurrency(concurrency)
                    .subscribe(this::handle));
      }
    }

    private void handle(Message message) throws Exception {
      byte[] value = message.value();
      if (value.length == 0) {
        if (trouble == Trouble.HANGS) {
          roundOver.await();
        }
        throw Nack.retry("This key is stuck.");
      }
      arrivals.record(value);
      int sequence = PayloadPool.sequenceOf(value, 0);
      int key = keyOf(sequence);
      if (sequence < nextOfKey[key]) {
        arrivals.fail(
            new BenchFailure("Message %d came after a later one of its key.".formatted(sequence)));
      }
      nextOfKey[key] = sequence + 1;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The flush reports a failure.
    public void send(byte[] value) {
      if (trouble != Trouble.NONE && ++sent % KEYS == 0) {
        producer.send(topic, STUCK_KEY, STUCK_VALUE, List.of());
      }
      count(
          producer.send(
              topic, KEY_BYTES[keyOf(PayloadPool.sequenceOf(value, 0))], value, List.of()));
    }

    @Override
    public void closeAndDelete() {
      roundOver.countDown();
      long least = subscriptions.stream().mapToLong(Subscription::acknowledged).min().orElseThrow();
      if (confirmedAcks() >= LEAST_MESSAGES_TO_JUDGE
          && least < LEAST_SHARE * confirmedAcks() / CONSUMERS) {
        arrivals.fail(
            new BenchFailure(
                "One consumer did only %d of %d messages.".formatted(least, confirmedAcks())));
      }
      super.closeAndDelete();
    }
  }
}
