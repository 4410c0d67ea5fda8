package io.sluice.broker.importing;

import io.sluice.broker.stream.EntryId;
import io.sluice.v1.MessageId;

/** Converts between the protocol's IDs and the core's, which can be compared and stepped. */
final class Ids {
  private Ids() {}

  static EntryId of(MessageId id) {
    return new EntryId(id.getMs(), id.getSeq());
  }

  static MessageId toWire(EntryId id) {
    return MessageId.newBuilder().setMs(id.ms()).setSeq(id.seq()).build();
  }
}
