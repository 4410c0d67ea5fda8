package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;
import java.util.Objects;
import java.util.function.Predicate;

/** The ways in which a group delivers entries. Each returns how many the visitor took. */
public final class GroupReads {
  private GroupReads() {}

  /** Delivers entries that the group has not reached, and makes them pending until acked. */
  public static long readNew(
      Group group, Name consumer, long count, long dueAtMs, long nowMs, EntryVisitor visitor) {
    Handover handover = new Handover(group, group.seeConsumer(consumer, nowMs));
    long taken =
        advance(
            group,
            count,
            (entry, deliveryCount) -> {
              if (!visitor.visit(entry, deliveryCount)) {
                return false;
              }
              handover.add(entry.ms(), entry.seq(), nowMs, deliveryCount, dueAtMs, Failures.NONE);
              return true;
            });
    handover.finish(nowMs);
    return taken;
  }

  /** Delivers entries that the group has not reached, and expects no ack for them. */
  public static long readNewWithoutAck(
      Group group, Name consumer, long count, long nowMs, EntryVisitor visitor) {
    group.seeConsumer(consumer, nowMs);
    long taken = advance(group, count, visitor);
    group.counters().countAcked(taken);
    return taken;
  }

  private static long advance(Group group, long count, EntryVisitor visitor) {
    EntryId from = group.position().next();
    EntryCursor cursor = group.stream().cursor();
    long taken = 0;
    long lastMs = 0;
    long lastSeq = 0;
    try {
      boolean more = from != null && group.hasUnread() && cursor.seek(from);
      for (; more && taken < count; more = cursor.next()) {
        Entry entry = cursor.entry();
        if (!visitor.visit(entry, 1)) {
          break;
        }
        lastMs = entry.ms();
        lastSeq = entry.seq();
        taken++;
      }
    } catch (BlockUnavailable e) {
      // The group moves only over what was taken.
    }
    if (taken > 0) {
      moveOver(group, new EntryId(lastMs, lastSeq), taken);
      group.counters().countDelivered(taken, 1);
    }
    return taken;
  }

  /** Moves a group over the next {@code count} entries, of which the last has this ID. */
  public static void moveOver(Group group, EntryId reached, long count) {
    group.moveTo(reached, entriesReadAfter(group, reached, count));
  }

  /**
   * Keeps the counter that Redis clients see. It can be carried on only over a stretch with no
   * deletions, and recovered only at either end of the stream.
   */
  private static long entriesReadAfter(Group group, EntryId reached, long taken) {
    Stream stream = group.stream();
    EntryId first = Objects.requireNonNull(stream.firstId());
    boolean fromStart = first.isAfter(group.position());
    boolean unbroken = (fromStart ? first : group.position()).isAfter(stream.maxDeletedId());
    if (unbroken && !fromStart && group.entriesRead() != Group.UNKNOWN_READ_COUNT) {
      return group.entriesRead() + taken;
    }
    if (reached.equals(stream.lastId())) {
      return stream.entriesAdded();
    }
    return unbroken && fromStart
        ? stream.entriesAdded() - stream.length() + taken
        : Group.UNKNOWN_READ_COUNT;
  }

  /**
   * Delivers again what a consumer already holds above an ID. That counts as a delivery. An entry
   * that has since been deleted goes to {@code deleted}, and stays pending as it was.
   */
  public static long readHistory(
      Group group,
      Name consumer,
      EntryId after,
      long count,
      long nowMs,
      EntryVisitor visitor,
      Predicate<EntryId> deleted) {
    GroupConsumer owner = group.seeConsumer(consumer, nowMs);
    EntryId from = after.next();
    if (from == null) {
      return 0;
    }
    Handover handover = new Handover(group, owner);
    GroupCursor cursor = new GroupCursor(group);
    long taken =
        group
            .pending()
            .forEach(
                from,
                EntryId.MAX,
                PendingFilter.ALL.heldBy(owner),
                count,
                (id, held) -> {
                  try {
                    if (!cursor.find(id)) {
                      return deleted.test(id);
                    }
                    if (!visitor.visit(cursor.entry(), held.nextCount())) {
                      return false;
                    }
                  } catch (BlockUnavailable e) {
                    return false;
                  }
                  handover.add(
                      id.ms(), id.seq(), nowMs, held.nextCount(), held.dueAtMs(), held.failures());
                  group.counters().countDelivered(1, held.nextCount());
                  return true;
                });
    handover.flush();
    return taken;
  }
}
