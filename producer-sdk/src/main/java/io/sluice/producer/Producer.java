package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.ClientBuilder;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.WireMessage;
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

  /** Publishes a message with a key, which is stored as UTF-8. Null means no key. */
  public CompletableFuture<MessageId> send(String topic, @Nullable String key, byte[] value) {
    return send(topic, key == null ? null : key.getBytes(UTF_8), value, List.of());
  }

  /**
   * Publishes a message, and creates the topic if it is missing. The future completes once the
   * broker has the message on disk. The arrays are copied before this returns, and cancelling the
   * future does not take the message back.
   *
   * <p>While the buffer is full this waits, for up to the deadline, before the message's own
   * deadline starts. On a Vert.x event loop it does not wait, and the future fails with {@code
   * BUFFER_FULL}.
   *
   * @throws IllegalArgumentException if the topic's name is empty or too long
   */
  public CompletableFuture<MessageId> send(
      String topic, byte @Nullable [] key, byte[] value, List<Header> headers) {
    try {
      return sender.accumulator.add(topic, WireMessage.of(key, value, headers));
    } catch (SluiceException refused) {
      sender.accumulator.keepForFlush(refused);
      return CompletableFuture.failedFuture(refused);
    }
  }

  /**
   * Returns a future that completes when every message sent so far has. It fails if any message has
   * failed since the last flush.
   */
  public CompletableFuture<Void> flush() {
    return sender.accumulator.flush();
  }

  /**
   * Refuses further messages, waits for those under way, and disconnects. Their failures are not
   * thrown: {@link #flush} first to see them. On a Vert.x event loop it is {@link #closeAsync}.
   */
  @Override
  public void close() {
    Channel.await(closeAsync());
  }

  /** The same, without waiting. A verticle can return this from its {@code stop}. */
  public CompletableFuture<Void> closeAsync() {
    sender.accumulator.close();
    return channel.closeAfter(flush());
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
