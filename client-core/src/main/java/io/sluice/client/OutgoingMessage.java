package io.sluice.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Utf8;
import io.sluice.protocol.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A message to publish. Each {@code with} method returns a changed copy, and throws {@link
 * IllegalArgumentException} for a value that is out of range. The message's size is checked when it
 * is sent. As in {@link Header}, arrays are not copied: leave them unchanged.
 *
 * <pre>{@code
 * OutgoingMessage.of("invoices", Codec.string(), text)
 *     .withKey(order.id())
 *     .withDedupId("invoice-" + order.id())
 *     .withDelay(Duration.ofMinutes(5));
 * }</pre>
 */
public final class OutgoingMessage {
  private final String topic;
  private final byte @Nullable [] key;
  private final byte[] value;
  private final List<Header> headers;
  private final byte @Nullable [] dedupId;
  private final long delayMs;
  private final long deliverAtMs;

  private OutgoingMessage(
      String topic,
      byte @Nullable [] key,
      byte[] value,
      List<Header> headers,
      byte @Nullable [] dedupId,
      long delayMs,
      long deliverAtMs) {
    this.topic = topic;
    this.key = key;
    this.value = value;
    this.headers = headers;
    this.dedupId = dedupId;
    this.delayMs = delayMs;
    this.deliverAtMs = deliverAtMs;
  }

  /** Returns a message with no key, no headers and no delay. */
  public static OutgoingMessage of(String topic, byte[] value) {
    return new OutgoingMessage(
        Checks.topic(topic), null, requireNonNull(value, "value"), List.of(), null, 0, 0);
  }

  /** The same, with a value that is stored as UTF-8. */
  public static OutgoingMessage of(String topic, String value) {
    return of(topic, Utf8.encode(value));
  }

  public static <T> OutgoingMessage of(String topic, Codec<T> codec, T value) {
    return of(topic, codec.encode(value));
  }

  /** Messages with one key go to one partition, and are delivered in order. Null means no key. */
  public OutgoingMessage withKey(byte @Nullable [] key) {
    return new OutgoingMessage(topic, key, value, headers, dedupId, delayMs, deliverAtMs);
  }

  /** The same, with a key that is stored as UTF-8. */
  public OutgoingMessage withKey(@Nullable String key) {
    return withKey(key == null ? null : key.getBytes(UTF_8));
  }

  /** Adds a header after the others. Names may repeat. */
  public OutgoingMessage withHeader(String name, String value) {
    return withHeaders(List.of(Header.of(name, value)));
  }

  /** Adds headers after the others. */
  public OutgoingMessage withHeaders(List<Header> more) {
    List<Header> all = new ArrayList<>(headers);
    all.addAll(more);
    return new OutgoingMessage(topic, key, value, List.copyOf(all), dedupId, delayMs, deliverAtMs);
  }

  /**
   * Names the message, in 1 to 1,024 bytes. A topic stores one message of a name within its dedup
   * window, whichever producer sends it.
   */
  public OutgoingMessage withDedupId(byte[] id) {
    Checks.range("The bytes of a dedup ID", id.length, 1, Limits.MAX_DEDUP_ID_BYTES);
    return new OutgoingMessage(topic, key, value, headers, id, delayMs, deliverAtMs);
  }

  public OutgoingMessage withDedupId(String id) {
    return withDedupId(Utf8.encode(id));
  }

  /**
   * Keeps the message out of its topic for up to 366 days from when the broker stores it. This
   * takes the place of a time from {@link #withDeliverAt}.
   */
  public OutgoingMessage withDelay(Duration delay) {
    long ms = Checks.millis("The delay", delay, 0, Limits.MAX_PUBLISH_DELAY_MS);
    return new OutgoingMessage(topic, key, value, headers, dedupId, ms, 0);
  }

  /**
   * Keeps the message out of its topic until a time by the broker's clock, up to 366 days ahead. A
   * time in the past means no delay. This takes the place of a delay from {@link #withDelay}.
   */
  public OutgoingMessage withDeliverAt(Instant time) {
    if (time.isAfter(Instant.now().plusMillis(Limits.MAX_PUBLISH_DELAY_MS))) {
      throw new IllegalArgumentException(
          "The delivery time must be at most 366 days ahead, and is " + time + ".");
    }
    long ms = time.isBefore(Instant.EPOCH) ? 0 : time.toEpochMilli();
    return new OutgoingMessage(topic, key, value, headers, dedupId, 0, ms);
  }

  public String topic() {
    return topic;
  }

  public byte @Nullable [] key() {
    return key;
  }

  public byte[] value() {
    return value;
  }

  public List<Header> headers() {
    return headers;
  }

  public byte @Nullable [] dedupId() {
    return dedupId;
  }

  /** Returns zero if it has none. */
  public Duration delay() {
    return Duration.ofMillis(delayMs);
  }

  public Optional<Instant> deliverAt() {
    return deliverAtMs == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(deliverAtMs));
  }

  /** Leaves out the contents, which may be secret. */
  @Override
  public String toString() {
    return "A message of " + value.length + " bytes for " + topic;
  }
}
