package io.sluice.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Header;
import io.sluice.client.MessageId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message as the broker delivered it. Its arrays are its own, and are not copied again. */
public final class Message {
  private final Source source;
  private final MessageId id;
  private final long attempt;
  private final byte @Nullable [] key;
  private final byte[] value;
  private final List<Header> headers;

  Message(
      Source source,
      MessageId id,
      long attempt,
      byte @Nullable [] key,
      byte[] value,
      List<Header> headers) {
    this.source = source;
    this.id = id;
    this.attempt = attempt;
    this.key = key;
    this.value = value;
    this.headers = headers;
  }

  public String topic() {
    return source.topic();
  }

  public MessageId id() {
    return id;
  }

  /** Returns how often the group has delivered the message, this time included. */
  public long attempt() {
    return attempt;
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
    return value;
  }

  /** Returns the value, read as UTF-8. */
  public String valueAsString() {
    return new String(value, UTF_8);
  }

  /** Returns the headers, in the order in which they were published. */
  public List<Header> headers() {
    return headers;
  }

  /** Returns the first header with this name. */
  public @Nullable Header header(String name) {
    return headers.stream().filter(header -> header.name().equals(name)).findFirst().orElse(null);
  }

  Source source() {
    return source;
  }

  /** Leaves out the contents. */
  @Override
  public String toString() {
    return "message " + id + " of " + topic() + ", attempt " + attempt;
  }
}
