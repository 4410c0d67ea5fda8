package io.sluice.consumer;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import io.sluice.v1.AutoClaimResponse;
import io.sluice.v1.ClaimResponse;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.ReadResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Turns the replies of unary calls into the SDK's results. */
final class Replies {
  private Replies() {}

  static ClaimResult claim(ByteBuffer reply, Source source, int requested) throws IOException {
    DecodedReply decoded = DecodedReply.decode(reply, source);
    ClaimResponse rest = ClaimResponse.parseFrom(decoded.otherFields());
    return new ClaimResult(decoded.messages(), Outcome.fromWire(rest.getOutcomesList(), requested));
  }

  static AutoClaimResult autoClaim(ByteBuffer reply, Source source) throws IOException {
    DecodedReply decoded = DecodedReply.decode(reply, source);
    AutoClaimResponse rest = AutoClaimResponse.parseFrom(decoded.otherFields());
    return new AutoClaimResult(
        decoded.messages(),
        rest.getDeletedList().stream().map(Ids::fromWire).toList(),
        next(rest.hasNext(), rest.getNext()));
  }

  static Page<Message> read(ByteBuffer reply, Source source) throws IOException {
    DecodedReply decoded = DecodedReply.decode(reply, source);
    ReadResponse rest = ReadResponse.parseFrom(decoded.otherFields());
    return new Page<>(decoded.messages(), next(rest.hasNext(), rest.getNext()));
  }

  static Page<PendingMessage> pending(ByteBuffer reply) throws IOException {
    ListPendingResponse page = ListPendingResponse.parseFrom(reply);
    return new Page<>(
        page.getMessagesList().stream().map(PendingMessage::fromWire).toList(),
        next(page.hasNext(), page.getNext()));
  }

  private static Optional<MessageId> next(boolean present, io.sluice.v1.MessageId id) {
    return present ? Optional.of(Ids.fromWire(id)) : Optional.empty();
  }
}
