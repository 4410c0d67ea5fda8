package io.sluice.producer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.ClientBuilder;
import io.sluice.client.Codec;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.SendResult;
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
  final Outcomes outcomes = new Outcomes();
  final Accumulator accumulator;

  private final Channel channel;
  private final AtomicSender atomicSender;

  private Producer(Channel channel, long maxBufferBytes) {
    this.channel = channel;
    this.accumulator = new Sender(channel, maxBufferBytes, outcomes).accumulator;
    this.atomicSender = new AtomicSender(channel, accumulator, outcomes);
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

  /** The same, with a value that the codec encodes on this thread. What that throws is thrown. */
  public <T> CompletableFuture<MessageId> send(
      String topic, @Nullable String key, Codec<T> codec, T value) {
    return send(topic, key, codec.encode(value));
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
      CompletableFuture<MessageId> id = new CompletableFuture<>();
      accumulator.add(topic, WireMessage.of(key, value, headers), id);
      return id;
    } catch (SluiceException refusal) {
      return refused(refusal, 1);
    }
  }

  /**
   * Publishes a message that may have a dedup ID or a delay, in the same batches and order as the
   * other forms. The result tells whether it was a duplicate or is delayed.
   */
  public CompletableFuture<SendResult> send(OutgoingMessage message) {
    try {
      Batch.ResultFuture result = new Batch.ResultFuture();
      accumulator.add(message.topic(), WireMessage.of(message), result);
      return result;
    } catch (SluiceException refusal) {
      return refused(refusal, 1);
    }
  }

  /**
   * Publishes messages to up to 1,000 topics, all of them or none, and yields their results in the
   * order given. Together they may take 4 MiB.
   *
   * <p>They keep their place among this producer's other sends to those topics, which costs a round
   * trip in which nothing else goes to them. Producers do not wait for each other.
   */
  public CompletableFuture<List<SendResult>> sendAtomically(List<OutgoingMessage> messages) {
    try {
      return messages.isEmpty()
          ? CompletableFuture.completedFuture(List.of())
          : atomicSender.send(messages);
    } catch (SluiceException refusal) {
      return refused(refusal, messages.size());
    }
  }

  private <T> CompletableFuture<T> refused(SluiceException refusal, int messages) {
    outcomes.failedMessages.add(messages);
    accumulator.keepForFlush(refusal);
    return CompletableFuture.failedFuture(refusal);
  }

  /**
   * Returns a future that completes when every message sent so far has. It fails if any message has
   * failed since the last flush.
   */
  public CompletableFuture<Void> flush() {
    return accumulator.flush();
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
    accumulator.close();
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
