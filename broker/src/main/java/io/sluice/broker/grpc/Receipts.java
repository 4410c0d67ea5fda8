package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Tile;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.protocol.Limits;
import io.sluice.v1.Nack;
import io.sluice.v1.Outcome;
import io.sluice.v1.Receipt;
import io.sluice.v1.SettleResponse;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Applies the receipts of a request, and collects an outcome for each message. */
final class Receipts {
  private final SettleResponse.Builder response = SettleResponse.newBuilder();

  /** Counts the messages that the receipts name. */
  static long messages(List<Receipt> receipts) {
    long total = 0;
    for (Receipt receipt : receipts) {
      total += messages(receipt);
    }
    return total;
  }

  private static long messages(Receipt receipt) {
    return receipt.getMask() != 0
        ? Long.bitCount(receipt.getMask())
        : Math.max(1, Integer.toUnsignedLong(receipt.getCount()));
  }

  /** Returns null if it names IDs that cannot exist. */
  static Settlement.@Nullable Receipt fromWire(Receipt receipt) {
    EntryId first = Fields.entryId(receipt.getId());
    long mask = receipt.getMask();
    int span =
        mask != 0 ? Long.SIZE - Long.numberOfLeadingZeros(mask) : Math.max(1, receipt.getCount());
    if (!EntryId.hasRoom(first.seq(), span)) {
      return null;
    }
    return new Settlement.Receipt(
        mask != 0 ? Tile.ofMask(first, mask) : Tile.ofRange(first, span), receipt.getAttempt());
  }

  static Settlement nack(Nack nack, Engine engine) {
    int delayMs = Fields.atMost("delay_ms", nack.getDelayMs(), Limits.MAX_DELAY_MS);
    Name error = engine.budget().admitError(Name.of(nack.getError()));
    long nowMs = engine.nowMs();
    return switch (nack.getKind()) {
      case NACK_KIND_FAIL ->
          Settlement.fail(
              nack.hasDelayMs() ? OptionalLong.of(delayMs) : OptionalLong.empty(), error, nowMs);
      case NACK_KIND_RELEASE -> Settlement.release(delayMs, nowMs);
      case NACK_KIND_DEAD_LETTER -> Settlement.bury(error, nowMs);
      case UNRECOGNIZED ->
          throw BrokerException.invalid(
              "This broker knows no nack of kind %d.".formatted(nack.getKindValue()));
    };
  }

  /** The caller has checked {@link #messages} against the batch limit. */
  Receipts apply(Settlement settlement, TopicGroup group, List<Receipt> receipts) {
    for (Receipt wire : receipts) {
      Settlement.Receipt receipt = fromWire(wire);
      if (receipt == null) {
        add(Settlement.Outcome.NOT_PENDING, (int) messages(wire));
      } else {
        group.settle(settlement, wire.getId().getPartition(), receipt, this::add);
      }
    }
    return this;
  }

  SettleResponse outcomes() {
    return response.build();
  }

  private void add(Settlement.Outcome outcome, int messages) {
    int value =
        switch (outcome) {
          case DONE -> Outcome.OUTCOME_OK_VALUE;
          case NOT_PENDING -> Outcome.OUTCOME_NOT_PENDING_VALUE;
          case STALE -> Outcome.OUTCOME_STALE_VALUE;
        };
    for (int i = 0; i < messages; i++) {
      response.addOutcomesValue(value);
    }
  }
}
