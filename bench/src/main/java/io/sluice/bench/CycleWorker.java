package io.sluice.bench;

import org.jspecify.annotations.Nullable;

/**
 * One connection of a {@link CycleWorkload}. The workers read as many messages as they publish and
 * refuse any duplicate, so when they finish every message has arrived.
 */
final class CycleWorker implements Conversation {
  private final GroupRead fullRead;
  private final Batch fullBatch;
  private final AddPipeline adds;
  private final EntryFormat format;
  private final Arrivals arrivals;
  private final RespBuffer unackedIds = new RespBuffer();

  // What the server still owes, in the order of its replies.
  private @Nullable Batch acking;
  private @Nullable Batch reading;
  private int unreadEntries;

  private @Nullable Batch lastRead;

  CycleWorker(GroupRead fullRead, Outbox outbox, EntryFormat format, Arrivals arrivals) {
    this.fullRead = fullRead;
    this.format = format;
    this.arrivals = arrivals;
    fullBatch = new Batch(fullRead);
    adds = new AddPipeline(outbox, fullRead.count());
  }

  @Override
  public boolean ask(RespBuffer out) {
    acking = lastRead;
    lastRead = null;
    if (acking != null) {
      out.put(acking.ackHead).put(unackedIds);
      unackedIds.clear();
    }
    if (adds.ask(out)) {
      unreadEntries = adds.unanswered();
      reading = batchOf(unreadEntries);
      out.put(reading.read);
    }
    return acking != null || reading != null;
  }

  @Override
  public boolean hear(ReplyScanner in) {
    if (acking != null && !in.expect(acking.ackReply)) {
      return false;
    }
    acking = null;
    if (!adds.hear(in)) {
      return false;
    }
    if (reading != null) {
      if (!in.expect(reading.readReplyHead)) {
        return false;
      }
      lastRead = reading;
      reading = null;
    }
    while (unreadEntries > 0 && in.entry(format, arrivals, unackedIds)) {
      unreadEntries--;
    }
    arrivals.requireNoFault();
    return unreadEntries == 0;
  }

  /** Only the last batch of a round can be short. */
  private Batch batchOf(int count) {
    return count == fullRead.count()
        ? fullBatch
        : new Batch(new GroupRead(fullRead.key(), fullRead.group(), fullRead.consumer(), count));
  }

  /** The bytes that depend only on the size of a batch. */
  private static final class Batch {
    final byte[] read;
    final byte[] readReplyHead;
    final byte[] ackHead;
    final byte[] ackReply;

    Batch(GroupRead of) {
      read = of.request().toBytes();
      readReplyHead = of.replyHead();
      ackHead =
          new RespBuffer().array(3 + of.count()).bulks("XACK", of.key(), of.group()).toBytes();
      ackReply = new RespBuffer().integer(of.count()).toBytes();
    }
  }
}
