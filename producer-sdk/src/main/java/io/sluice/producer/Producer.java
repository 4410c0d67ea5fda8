package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.ClientBuilder;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Publishes messages. Make one and share it: any thread may use it.
 *
 * <pre>{@code
 * try (Producer producer = Producer.connect("sluice://localhost")) {
 *   producer.send("orders", order.id(), order.toBytes()).join(); // On disk once this returns.
 * }
 * }</pre>
 *
 * <p>Messages are batched without delay, and those sent to one topic are stored in the order of the
 * calls. A lost connection or a restarted broker is retried until the deadline, and a retried
 * message is stored once.
 *
 * <p>Futures fail with {@link SluiceException}, and complete on the producer's I/O thread: do not
 * block in their callbacks.
 */
public final class Producer implements AutoCloseable {
  private final Channel channel;
  private final Sender sender;

  private Producer(Channel channel, long maxBufferBytes) {
    this.channel = channel;
    this.sender = new Sender(channel, maxBufferBytes);
  }

  /**
   * Returns a producer for a URL such as {@code sluice://localhost}. It connects when first used.
   */
  public static Producer connect(String url) {
    return builder(url).connect();
  }

  public static Builder builder(String url) {
    return new Builder(url);
  }

  /** Checks that the broker answers. Unlike a send, it fails at once if it cannot connect. */
  public CompletableFuture<Void> ping() {
    return channel.ping();
  }

  /** Publishes a message with no key. */
  public CompletableFuture<MessageId> send(String topic, byte[] value) {
    return send(topic, null, value, List.of());
  }

  /** Publishes a message with a key, which is stored as UTF-8. */
  public CompletableFuture<MessageId> send(String topic, String key, byte[] value) {
    return send(topic, key.getBytes(UTF_8), value, List.of());
  }

  /**
   * Publishes a message, and creates the topic if it is missing. The future completes once the
   * broker has the message on disk. The arrays are copied before this returns.
   *
   * <p>While the buffer is full this waits, until the deadline. On a Vert.x event loop it does not
   * wait, and the future fails with {@code BUFFER_FULL}.
   *
   * @throws IllegalArgumentException if the topic's name is empty or too long
   */
  public CompletableFuture<MessageId> send(
      String topic, byte @Nullable [] key, byte[] value, List<Header> headers) {
    try {
      return sender.accumulator.add(topic, new OutgoingMessage(key, value, headers));
    } catch (SluiceException refused) {
      return CompletableFuture.failedFuture(refused);
    }
  }

  /**
   * Returns a future that completes when every message now under way has, and fails if any of those
   * does. A message that failed earlier is reported by its own future alone.
   */
  public CompletableFuture<Void> flush() {
    return sender.accumulator.allSettled();
  }

  /**
   * Refuses further messages, waits for those under way, and disconnects. On a Vert.x event loop it
   * returns at once, and the rest follows.
   */
  @Override
  public void close() {
    sender.accumulator.close();
    CompletableFuture<Void> flushed = flush();
    Futures.always(flushed, () -> channel.execute(sender::stop));
    channel.closeAfter(flushed, true);
  }

  /** The settings of a {@link Producer}. */
  public static final class Builder extends ClientBuilder<Builder> {
    private int maxBufferBytes = 16 << 20;

    private Builder(String url) {
      super(url);
    }

    /**
     * Limits the memory of messages that the broker has not confirmed. Each counts as its size and
     * 64 bytes. The default is 16 MiB.
     */
    public Builder maxBufferBytes(int bytes) {
      maxBufferBytes = Checks.range("maxBufferBytes", bytes, 1, Integer.MAX_VALUE);
      return this;
    }

    public Producer connect() {
      return new Producer(openChannel(), maxBufferBytes);
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
