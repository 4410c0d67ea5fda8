package io.sluice.broker.cli;

import io.sluice.client.Header;
import io.sluice.consumer.Message;

/** A message in JSON, which {@link JsonFormat} reads back. */
final class MessageLayouts {
  static final Layout<Header> HEADER =
      new Layout<Header>().jsonOnly("name", Header::nameBytes).jsonOnly("value", Header::value);

  static final Layout<Message> STORED =
      new Layout<Message>()
          .jsonOnly("id", Message::id)
          .jsonOnly("key", Message::key)
          .jsonOnly("value", Message::value)
          .jsonOnly("headers", message -> HEADER.ofAll(message.headers()));

  static final Layout<Message> DELIVERED =
      STORED.jsonOnly("attempt", Message::attempt).jsonOnly("failures", Message::failures);

  private MessageLayouts() {}
}
