package io.sluice.consumer;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.v1.MessageId;
import io.sluice.v1.NackKind;
import io.sluice.v1.Outcome;
import io.sluice.v1.Receipt;
import io.sluice.v1.SettleResponse;
import io.sluice.v1.SubscribeRequest;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** One request of a subscription that the broker will answer, and the reading of that answer. */
final class Settlement {
  /** Keeps a request under its size limit, whatever the errors' text. */
  private static final int MAX_REJECTIONS = 500;

  /** Names no message. It gets an answer for a request that has nothing else to settle. */
  private static final Receipt PROBE =
      Receipt.newBuilder().setId(MessageId.getDefaultInstance()).setAttempt(1).build();

  final ReceiptList acks;
  final List<Rejection> rejections;
  final SubscribeRequest.Builder request = SubscribeRequest.newBuilder();
  private int outcomes;

  /** The places from this one on extend messages that have not started. */
  private int firstUnstarted = Integer.MAX_VALUE;

  private Settlement(ReceiptList acks, List<Rejection> rejections) {
    this.acks = acks;
    this.rejections = rejections;
    request.addAllAcks(acks.receipts());
    rejections.forEach(rejection -> request.addNacks(rejection.toWire()));
    outcomes = acks.messages() + rejections.size();
  }

  /** Returns one request or more, of which the first has the acks. */
  static List<Settlement> of(ReceiptList acks, List<Rejection> rejections) {
    List<Settlement> parts = new ArrayList<>();
    int from = 0;
    do {
      int to = Math.min(rejections.size(), from + MAX_REJECTIONS);
      parts.add(
          new Settlement(from == 0 ? acks : ReceiptList.inOrder(), rejections.subList(from, to)));
      from = to;
    } while (from < rejections.size());
    return parts;
  }

  /** Gives messages back, and drops the credit that would bring them straight here again. */
  static Settlement releasing(ReceiptList unstarted) {
    Settlement release = new Settlement(ReceiptList.inOrder(), List.of());
    release.request.setResetCredit(true);
    if (unstarted.messages() > 0) {
      release
          .request
          .addNacksBuilder()
          .setKind(NackKind.NACK_KIND_RELEASE)
          .addAllReceipts(unstarted.receipts());
      release.outcomes = unstarted.messages();
    }
    return release.answered();
  }

  static Settlement extending(Extensions.Round round) {
    Settlement extension = new Settlement(ReceiptList.inOrder(), List.of());
    extension.request.addAllExtensions(round.receipts());
    extension.outcomes = round.messages();
    if (round.messages() > round.running().size()) {
      extension.firstUnstarted = round.running().size();
    }
    return extension.answered();
  }

  /** Makes sure that the broker answers it. */
  Settlement answered() {
    if (outcomes == 0) {
      request.addExtensions(PROBE);
      outcomes = 1;
    }
    return this;
  }

  boolean hasReceipts() {
    return outcomes > 0;
  }

  boolean hasResults() {
    return acks.messages() > 0 || !rejections.isEmpty();
  }

  /** Returns the places of the messages that turned out not to be ours any more. */
  BitSet lostIn(SettleResponse answer) throws InvalidProtocolBufferException {
    if (answer.getOutcomesCount() != outcomes) {
      throw new InvalidProtocolBufferException("The outcomes do not match the request.");
    }
    BitSet lost = new BitSet();
    for (int i = 0; i < outcomes; i++) {
      int outcome = answer.getOutcomesValue(i);
      // A running message may have been acked by its own commit, but one that has not started can
      // only have been finished by another consumer, or forgotten in a seek.
      if (outcome != Outcome.OUTCOME_OK_VALUE
          && (outcome == Outcome.OUTCOME_STALE_VALUE || isRejection(i) || i >= firstUnstarted)) {
        lost.set(i);
      }
    }
    return lost;
  }

  private boolean isRejection(int place) {
    return place >= acks.messages() && place < acks.messages() + rejections.size();
  }
}
