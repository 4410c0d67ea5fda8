package io.sluice.consumer;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.v1.SubscribeRequest;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A subscription's requests with receipts, oldest first, until the broker answers each. Confined to
 * the channel's thread, but for the count.
 */
final class UnconfirmedReceipts {
  private record Request(SubscribeRequest request, int acks) {}

  private final ArrayDeque<Request> requests = new ArrayDeque<>();
  private final AtomicLong confirmedAcks = new AtomicLong();

  void add(SubscribeRequest request, int acks) {
    requests.addLast(new Request(request, acks));
  }

  boolean isEmpty() {
    return requests.isEmpty();
  }

  /** Tells whether messages may still come on credit that a request has dropped. */
  boolean hasCreditReset() {
    return requests.stream().anyMatch(each -> each.request().getResetCredit());
  }

  /** Returns the request that the broker has answered. */
  SubscribeRequest confirmOldest() throws InvalidProtocolBufferException {
    Request oldest = requests.pollFirst();
    if (oldest == null) {
      throw new InvalidProtocolBufferException("The reply matches no request.");
    }
    confirmedAcks.addAndGet(oldest.acks());
    return oldest.request();
  }

  long confirmedAcks() {
    return confirmedAcks.get();
  }

  /** Moves every ack and nack into the first request of a new stream, which then stands for all. */
  void moveInto(SubscribeRequest.Builder opening) {
    int acks = 0;
    for (Request lost : requests) {
      opening.addAllAcks(lost.request().getAcksList()).addAllNacks(lost.request().getNacksList());
      acks += lost.acks();
    }
    requests.clear();
    if (opening.getAcksCount() + opening.getNacksCount() > 0) {
      add(opening.build(), acks);
    }
  }
}
