package io.sluice.broker.grpc;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.Settlement;
import io.sluice.v1.Outcome;
import io.sluice.v1.Receipt;
import io.sluice.v1.SettleResponse;
import java.util.List;

/** Applies the receipts of a request, and collects an outcome for each message. */
final class Receipts {
  private final SettleResponse.Builder response = SettleResponse.newBuilder();

  /** Counts the messages that the receipts name. */
  static long messages(List<Receipt> receipts) {
    long total = 0;
    for (Receipt receipt : receipts) {
      total += Math.max(1, Integer.toUnsignedLong(receipt.getCount()));
    }
    return total;
  }

  /** The caller has checked {@link #messages} against the batch limit. */
  Receipts apply(Settlement settlement, Group group, List<Receipt> receipts) {
    for (Receipt receipt : receipts) {
      EntryId first = Fields.item(receipt.getId());
      int count = Math.max(1, receipt.getCount());
      if (receipt.getId().getPartition() == 0 && EntryId.hasRoom(first.seq(), count)) {
        settlement.apply(
            group, new Settlement.Receipt(first, count, receipt.getAttempt()), this::add);
      } else {
        add(Settlement.Outcome.NOT_PENDING, count);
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
