package io.sluice.broker.cli;

import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import io.sluice.consumer.Message;
import io.sluice.v1.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message that a command prints, whether a group delivered it or not. */
@SuppressWarnings("ArrayRecordComponent") // They are never compared.
record PrintedMessage(
    MessageId id,
    byte @Nullable [] key,
    byte[] value,
    List<Header> headers,
    long attempt,
    int failures) {

  static final Layout<Header> HEADER =
      new Layout<Header>().jsonOnly("name", Header::nameBytes).jsonOnly("value", Header::value);

  /** {@link JsonFormat} reads this back. */
  static final Layout<PrintedMessage> STORED =
      new Layout<PrintedMessage>()
          .jsonOnly("id", PrintedMessage::id)
          .jsonOnly("key", PrintedMessage::key)
          .jsonOnly("value", PrintedMessage::value)
          .jsonOnly("headers", message -> HEADER.ofAll(message.headers()));

  static final Layout<PrintedMessage> DELIVERED =
      STORED
          .jsonOnly("attempt", PrintedMessage::attempt)
          .jsonOnly("failures", PrintedMessage::failures);

  static PrintedMessage of(Message message) {
    return new PrintedMessage(
        message.id(),
        message.key(),
        message.value(),
        message.headers(),
        message.attempt(),
        message.failures());
  }

  static PrintedMessage of(StoredMessage message) {
    List<Header> headers = new ArrayList<>(message.getHeadersCount());
    for (io.sluice.v1.Header header : message.getHeadersList()) {
      headers.add(Header.of(header.getName().toByteArray(), header.getValue().toByteArray()));
    }
    return new PrintedMessage(
        Ids.fromWire(message.getId()),
        message.hasKey() ? message.getKey().toByteArray() : null,
        message.getValue().toByteArray(),
        headers,
        message.getAttempt(),
        message.getFailures());
  }
}
