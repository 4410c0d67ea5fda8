package io.sluice.broker.stream;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Deletes entries by ID. */
public final class Deletions {
  /** What became of one ID. */
  public enum Fate {
    MISSING,
    DELETED,
    /** Kept, because a group has it pending or has not reached it. */
    STILL_REFERENCED
  }

  /**
   * The result of an ack with a delete.
   *
   * @param fate speaks of the group's pending list: {@code MISSING} means that it was not pending
   * @param leftStream whether the stream lost an entry, which it does not if that was gone already
   */
  public record AckedDeletion(Fate fate, boolean leftStream) {}

  private Deletions() {}

  /**
   * Returns what a deletion makes of each ID. Taking them in rising order gives the same result,
   * and opens each block once.
   */
  public static List<Fate> inIdOrder(List<EntryId> ids, Function<EntryId, Fate> deletion) {
    Integer[] order = new Integer[ids.size()];
    Arrays.setAll(order, index -> index);
    Arrays.sort(order, Comparator.comparing(ids::get));
    Fate[] fates = new Fate[ids.size()];
    for (int index : order) {
      fates[index] = deletion.apply(ids.get(index));
    }
    return Arrays.asList(fates);
  }

  /** Deletes one entry, as XDELEX does. With {@link References#KEEP} it is XDEL. */
  public static Fate delete(Stream stream, EntryId id, References references) {
    if (references == References.ONLY_IF_ACKED && isReferenced(stream, id)) {
      return Fate.STILL_REFERENCED;
    }
    if (references == References.DELETE) {
      stream.releaseEverywhere(id);
    }
    if (!stream.contains(id)) {
      return Fate.MISSING;
    }
    deleteRange(stream, id, id);
    return Fate.DELETED;
  }

  /** Deletes the entries from one live ID to another, as XDEL would. */
  public static void deleteRange(Stream stream, EntryId first, EntryId last) {
    stream.remove(first, last);
    if (last.isAfter(stream.maxDeletedId())) {
      stream.setCounters(stream.lastId(), stream.entriesAdded(), last);
    }
  }

  /** Acks one entry for a group and then deletes it, as XACKDEL does. */
  public static AckedDeletion ackAndDelete(Group group, EntryId id, References references) {
    Delivery held = group.pending().get(id);
    if (held == null || held.isLinedUp()) {
      return new AckedDeletion(Fate.MISSING, false);
    }
    group.ack(id, 1);
    Fate fate = delete(group.stream(), id, references);
    return new AckedDeletion(fate == Fate.MISSING ? Fate.DELETED : fate, fate == Fate.DELETED);
  }

  /** Tells whether any group has yet to reach the ID, or has it pending. */
  private static boolean isReferenced(Stream stream, EntryId id) {
    for (Group group : stream.groups().values()) {
      if (group.hasYetToAck(id)) {
        return true;
      }
    }
    return false;
  }
}
