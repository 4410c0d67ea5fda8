package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.broker.stream.PendingList;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Stream;
import io.sluice.protocol.Limits;
import java.util.function.LongPredicate;

/**
 * Refuses work before the heap or the disk runs out. Publishers are refused first, so that
 * consumers still have room to drain what is there.
 */
public final class Budget {
  private static final String PUBLISH_REMEDY = "Delete topics or ack what is pending";
  private static final String DELIVERY_REMEDY = "Ack what is pending or delete groups or topics";

  private static final int FEW_PENDING = 1000;
  private static final long MAX_RETURNED_BYTES = 64 << 20;

  private final MemoryMeter used;
  private final LongPredicate diskHasRoom;
  private final long publishLimitBytes;
  private final long deliveryLimitBytes;
  private long lateNameBytes;
  private boolean admitted;

  Budget(MemoryMeter used, long limitBytes, LongPredicate diskHasRoom) {
    this.used = used;
    this.diskHasRoom = diskHasRoom;
    this.publishLimitBytes = limitBytes;
    this.deliveryLimitBytes = limitBytes + limitBytes / 4;
  }

  /** Counts pending messages at their worst, so that an ack or a nack need never be refused. */
  public long usedBytes() {
    return used.bytes() + used.reservedBytes();
  }

  /** Returns the size at which publishes are refused. */
  public long limitBytes() {
    return publishLimitBytes;
  }

  /** Checks that there is room for new data. */
  public void admitPublish(long bytes) {
    long limitBytes = admitted ? deliveryLimitBytes : publishLimitBytes;
    admit(usedBytes() + bytes, limitBytes, PUBLISH_REMEDY);
    if (!admitted) {
      admitToDisk(bytes);
    }
  }

  /** The same for messages that only change their place, which consumers may be waiting on. */
  void admitMove(long bytes) {
    admitGroups(bytes);
    admitToDisk(bytes);
  }

  /** Returns how much one group may hold of dead letters that were sent back. */
  long returnedLimitBytes() {
    return Math.min(MAX_RETURNED_BYTES, publishLimitBytes / 8);
  }

  /** Setting messages aside is only a way to read ahead, so it never crowds publishers out. */
  int heldLimit(Policy policy) {
    return isTight() ? Math.min(policy.maxHeld(), FEW_PENDING) : policy.maxHeld();
  }

  /** Returns a nack's error, unless there is no room to keep it. */
  public Name admitError(Name error) {
    return hasRoomForDelivery() ? error.cutTo(Limits.MAX_ERROR_BYTES) : Name.EMPTY;
  }

  private boolean isTight() {
    return usedBytes() > publishLimitBytes - publishLimitBytes / 4;
  }

  /** A copy may be of any size, so it never takes the room that a transaction's publishes have. */
  void admitCopy(Stream source) {
    admit(usedBytes() + source.worstMemoryBytes(), publishLimitBytes, PUBLISH_REMEDY);
    admitToDisk(source.worstMemoryBytes());
  }

  private void admitToDisk(long bytes) {
    if (!diskHasRoom.test(bytes)) {
      throw new BrokerException(
          ErrorCode.DISK_FULL,
          "The broker's disk is nearly full. Trim or delete topics, or free some space, then retry.");
    }
  }

  /**
   * Runs a transaction that was admitted as a whole. It may go on into the consumers' room, so that
   * an estimate that was a little low does not refuse a publish whose ack has gone through.
   */
  public void runAdmitted(Runnable transaction) {
    admitted = true;
    try {
      transaction.run();
    } finally {
      admitted = false;
    }
  }

  private boolean hasRoomForDelivery() {
    return usedBytes() <= deliveryLimitBytes;
  }

  /** A group that acks has some more, so that one that never does cannot stop the rest. */
  public boolean hasRoomForDelivery(Group group) {
    return hasRoomForDelivery()
        || (group.pending().count() < FEW_PENDING
            && usedBytes() <= deliveryLimitBytes + publishLimitBytes / 4);
  }

  public void admitDelivery(Group group) {
    if (!hasRoomForDelivery(group)) {
      admitDelivery();
    }
  }

  /** Checks that there is room for groups, consumers and pending entries. */
  public void admitDelivery() {
    admitPending(0);
  }

  /** Checks that there is room for this many entries to be forced into a pending list. */
  public void admitPending(int count) {
    admitGroups((long) count * PendingList.SPLIT_ENTRY_BYTES);
  }

  /** Checks that there is room for state that consumers need, which outlasts that for publishes. */
  public void admitGroups(long bytes) {
    admit(usedBytes() + bytes, deliveryLimitBytes, DELIVERY_REMEDY);
  }

  /**
   * Finds room for a consumer that comes for pending messages, and tells whether there was any.
   * Acking those is what frees memory, so a little is kept for new names when deliveries have none.
   */
  public boolean tryAdmitRecovery(Group group, Name consumer) {
    if (hasRoomForDelivery()) {
      lateNameBytes = 0;
      return true;
    }
    if (group.consumer(consumer) != null) {
      return true;
    }
    if (group.pending().count() == 0 || lateNameBytes > publishLimitBytes / 32) {
      return false;
    }
    lateNameBytes += GroupConsumer.memoryBytes(consumer);
    return true;
  }

  public void admitRecovery(Group group, Name consumer) {
    if (!tryAdmitRecovery(group, consumer)) {
      admitDelivery();
    }
  }

  private static void admit(long neededBytes, long limitBytes, String remedy) {
    if (neededBytes > limitBytes) {
      throw new BrokerException(
          ErrorCode.MEMORY_FULL,
          "The broker has filled its %d MiB of memory with what cannot move to disk. %s, or raise --memory."
              .formatted(limitBytes >> 20, remedy));
    }
  }
}
