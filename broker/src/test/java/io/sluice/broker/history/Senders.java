package io.sluice.broker.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.OutgoingMessage;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** The work of all the producers, and its record. They share the keys. */
final class Senders {
  private static final int KEYS = 150;

  private final Queue<History.Send> sends = new ConcurrentLinkedQueue<>();
  private final AtomicInteger started = new AtomicInteger();
  private final AtomicInteger messages = new AtomicInteger();
  private final AtomicReference<OutgoingMessage> lastWithDedupId = new AtomicReference<>();

  /** Sends a few messages, without waiting for them. Half of such bursts have one key. */
  void sendBurst(Producer producer, String producerName, Random random) {
    boolean oneKey = random.nextBoolean();
    String key = nextKey(random);
    for (int left = random.nextInt(1, 6); left > 0; left--) {
      OutgoingMessage again = lastWithDedupId.get();
      send(
          producer,
          producerName,
          again != null && random.nextInt(20) == 0
              ? again
              : nextMessage(oneKey ? key : nextKey(random), random));
    }
  }

  int messages() {
    return messages.get();
  }

  boolean areAllAnswered() {
    return sends.size() == started.get();
  }

  List<History.Send> sends() {
    return List.copyOf(sends);
  }

  private static String nextKey(Random random) {
    return random.nextInt(20) == 0 ? null : "k" + random.nextInt(random.nextInt(KEYS) + 1);
  }

  private OutgoingMessage nextMessage(String key, Random random) {
    String name = "m" + messages.incrementAndGet();
    OutgoingMessage message = OutgoingMessage.of(Run.TOPIC, name).withKey(key);
    if (random.nextInt(15) == 0) {
      message = message.withDelay(Duration.ofMillis(random.nextInt(20, 1500)));
    }
    if (random.nextInt(8) == 0) {
      message = message.withDedupId(name);
      lastWithDedupId.set(message);
    }
    return message;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  private void send(Producer producer, String producerName, OutgoingMessage message) {
    started.incrementAndGet();
    long startUs = Clock.nowUs();
    producer
        .send(message)
        .whenComplete(
            (result, failure) ->
                sends.add(
                    new History.Send(
                        producerName,
                        new String(message.value(), UTF_8),
                        message.key() == null ? null : new String(message.key(), UTF_8),
                        message.delay().toMillis() * 1000,
                        startUs,
                        Clock.nowUs(),
                        result)));
  }
}
