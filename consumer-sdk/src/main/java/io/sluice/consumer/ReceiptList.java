package io.sluice.consumer;

import io.sluice.client.MessageId;
import io.sluice.client.internal.Ids;
import io.sluice.v1.Receipt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Names deliveries for the broker in few receipts: a count for consecutive IDs, and a mask for
 * those that are scattered over an aligned block of 64.
 */
final class ReceiptList {
  private static final long BLOCK = -Long.SIZE;

  private final boolean keepsOrder;
  private final List<Receipt> receipts = new ArrayList<>();
  private int messages;

  // The block that is being filled. It is open while the mask is not 0.
  private int partition;
  private long ms;
  private long blockSeq;
  private long attempt;
  private long mask;

  /** The last receipt if it has a count, which the next block may add to. */
  private Receipt.@Nullable Builder consecutive;

  private ReceiptList(boolean keepsOrder) {
    this.keepsOrder = keepsOrder;
  }

  /** The broker's outcomes will be in the order in which the messages were added. */
  static ReceiptList inOrder() {
    return new ReceiptList(true);
  }

  /** Shorter where the messages are not quite in the order of their IDs. */
  static ReceiptList inAnyOrder() {
    return new ReceiptList(false);
  }

  void add(Message message) {
    MessageId id = message.id();
    long bit = 1L << (id.seq() & ~BLOCK);
    if ((mask & (keepsOrder ? -bit : bit)) != 0
        || (id.seq() & BLOCK) != blockSeq
        || id.ms() != ms
        || id.partition() != partition
        || message.attempt() != attempt) {
      endBlock();
      partition = id.partition();
      ms = id.ms();
      blockSeq = id.seq() & BLOCK;
      attempt = message.attempt();
    }
    mask |= bit;
    messages++;
  }

  void addAll(ReceiptList others) {
    receipts().addAll(others.receipts());
    messages += others.messages;
  }

  int messages() {
    return messages;
  }

  List<Receipt> receipts() {
    endBlock();
    endConsecutive();
    return receipts;
  }

  private void endBlock() {
    if (mask == 0) {
      return;
    }
    int lowest = Long.numberOfTrailingZeros(mask);
    int count = Long.bitCount(mask);
    if (lowest + count + Long.numberOfLeadingZeros(mask) < Long.SIZE) {
      endConsecutive();
      receipts.add(receiptAt(blockSeq).setMask(mask).build());
    } else if (consecutive != null && endsBefore(consecutive, blockSeq + lowest)) {
      consecutive.setCount(consecutive.getCount() + count);
    } else {
      endConsecutive();
      consecutive = receiptAt(blockSeq + lowest).setCount(count);
    }
    mask = 0;
  }

  private boolean endsBefore(Receipt.Builder receipt, long seq) {
    io.sluice.v1.MessageId first = receipt.getId();
    return first.getSeq() + receipt.getCount() == seq
        && seq != 0
        && first.getMs() == ms
        && first.getPartition() == partition
        && receipt.getAttempt() == attempt;
  }

  private void endConsecutive() {
    if (consecutive != null) {
      receipts.add(consecutive.build());
      consecutive = null;
    }
  }

  private Receipt.Builder receiptAt(long seq) {
    return Receipt.newBuilder()
        .setId(Ids.toWire(new MessageId(partition, ms, seq)))
        .setAttempt(attempt);
  }
}
