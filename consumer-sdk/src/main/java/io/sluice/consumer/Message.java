package io.sluice.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Header;
import io.sluice.client.MessageId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message as the broker delivered it. Its arrays are not copied: leave them unchanged. */
public final class Message {
  private static final byte[] EMPTY = {};

  private final Arrival arrival;
  private final MessageId id;
  private final long attempt;
  private final int failures;
  private final byte @Nullable [] key;
  private final byte @Nullable [] value;
  private final List<Header> headers;
  private final int wireBytes;

  Message(
      Arrival arrival,
      MessageId id,
      long attempt,
      int failures,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers,
      int wireBytes) {
    this.arrival = arrival;
    this.id = id;
    this.attempt = attempt;
    this.failures = failures;
    this.key = key;
    this.value = value;
    this.headers = headers;
    this.wireBytes = wireBytes;
  }

  public String topic() {
    return source().topic();
  }

  public MessageId id() {
    return id;
  }

  /** Returns how often the group has delivered the message, this time included. */
  public long attempt() {
    return attempt;
  }

  /**
   * Returns how many earlier attempts failed. Only those count toward the group's limit: a message
   * is also delivered again after it was prefetched and given back.
   */
  public int failures() {
    return failures;
  }

  public byte @Nullable [] key() {
    return key;
  }

  /** Returns the key, read as UTF-8. */
  public @Nullable String keyAsString() {
    return key == null ? null : new String(key, UTF_8);
  }

  /** Returns the value. It is empty if a Redis client wrote no field named {@code value}. */
  public byte[] value() {
    return value == null ? EMPTY : value;
  }

  /** Returns the value, read as UTF-8. */
  public String valueAsString() {
    return new String(value(), UTF_8);
  }

  /** Returns the headers, in the order in which they were published. */
  public List<Header> headers() {
    return headers;
  }

  /** Returns the first header with this name. */
  public @Nullable Header header(String name) {
    return headers.stream().filter(header -> header.name().equals(name)).findFirst().orElse(null);
  }

  /**
   * Returns its W3C {@code traceparent}, {@code tracestate} and {@code baggage} headers, to send
   * with the messages that it causes.
   */
  public List<Header> traceHeaders() {
    return TraceHeaders.among(headers);
  }

  Source source() {
    return arrival.source();
  }

  Arrival arrival() {
    return arrival;
  }

  byte @Nullable [] valueField() {
    return value;
  }

  int wireBytes() {
    return wireBytes;
  }

  /** Leaves out the contents. */
  @Override
  public String toString() {
    return "message " + id + " of " + topic() + ", attempt " + attempt;
  }
}
