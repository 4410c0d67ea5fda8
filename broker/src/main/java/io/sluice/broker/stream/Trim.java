package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Drops a stream's oldest entries, as XTRIM does: while it is longer than {@code maxLength}, and
 * only those below {@code minId}.
 *
 * @param minId null puts no bound on the IDs
 * @param approximate stops at the first node that cannot go whole. As in Redis this holds for
 *     {@link References#KEEP} alone, since the other modes look at each entry anyway
 * @param limit the most entries to drop, which bounds one call's work except for the pending
 *     entries that it steps over. An approximate trim stops before the node that might exceed it
 */
public record Trim(
    long maxLength,
    @Nullable EntryId minId,
    boolean approximate,
    long limit,
    References references) {

  public static final long NO_LIMIT = Long.MAX_VALUE;

  public static Trim toLength(
      long maxLength, boolean approximate, long limit, References references) {
    return new Trim(maxLength, null, approximate, limit, references);
  }

  public static Trim below(EntryId minId, boolean approximate, long limit, References references) {
    return new Trim(0, minId, approximate, limit, references);
  }

  /** Trims the stream, and returns how many entries went. */
  public long apply(Stream stream) {
    return applyFrom(EntryId.MIN, stream);
  }

  /** The same, but it begins with the node that holds or follows an ID. */
  long applyFrom(EntryId start, Stream stream) {
    Plan plan = new Plan(stream, start, 0, null).make();
    for (Stretch stretch : plan.stretches) {
      stream.remove(stretch.from(), stretch.to());
    }
    return plan.dropped;
  }

  /**
   * Changes nothing, but offers each block that the trim would open once {@code added} more entries
   * have been appended, until one is declined. Returns the last.
   */
  @Nullable Block findBlocksToOpen(Stream stream, int added, Predicate<Block> wanted) {
    return new Plan(stream, EntryId.MIN, added, wanted).make().lastOpened;
  }

  private record Stretch(EntryId from, EntryId to) {}

  /** The stretches of entries that will go: one, unless unacked entries stay between them. */
  private final class Plan {
    final List<Stretch> stretches = new ArrayList<>();
    long dropped;
    @Nullable Block lastOpened;
    private final Stream stream;
    private final EntryId start;
    private final @Nullable Predicate<Block> dryRun;
    private final long wanted;
    private final EntryId reachedByAll;
    private @Nullable EntryId from;
    private EntryId to = EntryId.MIN;
    private EntryId pendingThrough = EntryId.MIN;

    Plan(Stream stream, EntryId start, int added, @Nullable Predicate<Block> dryRun) {
      this.stream = stream;
      this.start = start;
      this.dryRun = dryRun;
      this.wanted = Math.min(stream.length() + added - maxLength, limit);
      this.reachedByAll =
          references == References.ONLY_IF_ACKED ? stream.reachedByAll() : EntryId.MAX;
    }

    Plan make() {
      EntryLog log = stream.log();
      int index = log.blockIndexOfCeiling(start);
      while (index < log.blockCount() && extendOverBlock(log, index)) {
        index++;
      }
      if (index == log.blockCount() && dryRun == null) {
        extendOver(log.open());
      }
      closeStretch();
      return this;
    }

    /** Opens the block only if some of it may have to stay. */
    private boolean extendOverBlock(EntryLog log, int index) {
      Block block = log.block(index);
      if (dropped >= wanted || !isOldEnough(block.firstId()) || block.startsAfter(reachedByAll)) {
        return false;
      }
      // An approximate trim judges a node by its last ID even if that is deleted.
      EntryId top =
          !approximate
              ? block.lastId()
              : index + 1 < log.blockCount() ? log.block(index + 1).firstId() : EntryId.MAX;
      if (block.live <= wanted - dropped && isOldEnough(top) && isUnreferenced(block)) {
        add(block.firstId(), block.lastId(), block.live);
        return true;
      }
      if (references == References.ONLY_IF_ACKED
          && (!approximate || block.live <= limit - dropped)
          && isPending(block.firstId())
          && !block.lastId().isAfter(pendingThrough)) {
        closeStretch();
        return true;
      }
      lastOpened = block;
      if (dryRun != null && !dryRun.test(block)) {
        return false;
      }
      if (dryRun != null && !block.body.isResident()) {
        dropped += block.live;
        return isOldEnough(top);
      }
      try {
        return extendOver(block.nodes());
      } catch (BlockUnavailable e) {
        return false;
      }
    }

    private boolean isUnreferenced(Span span) {
      return references == References.KEEP
          || (!span.lastId().isAfter(reachedByAll)
              && !stream.hasPendingBetween(span.firstId(), span.lastId()));
    }

    private boolean extendOver(NodeList nodes) {
      for (int index = nodes.indexOfCeiling(start); index < nodes.count(); index++) {
        if (!extendOver(nodes.get(index))) {
          return false;
        }
      }
      return true;
    }

    /** Adds what can go of this node, and tells whether to look at the next. */
    private boolean extendOver(Node node) {
      if (dropped >= wanted || (approximate && node.live > limit - dropped)) {
        return false;
      }
      if (node.live <= wanted - dropped && isOldEnough(node.lastId()) && isUnreferenced(node)) {
        add(node.firstId(), node.lastId(), node.live);
        return true;
      }
      if (approximate && references == References.KEEP) {
        return false;
      }
      if (!node.lastId().isAfter(pendingThrough)) {
        closeStretch();
        return true;
      }
      for (NodeScanner scanner = new NodeScanner(node); scanner.nextLive(); ) {
        EntryId id = scanner.id();
        if (dropped >= wanted || !isOldEnough(id) || id.isAfter(reachedByAll)) {
          return false;
        }
        if (references == References.ONLY_IF_ACKED && isPending(id)) {
          closeStretch();
          continue;
        }
        if (references == References.DELETE && dryRun == null) {
          stream.releaseEverywhere(id);
        }
        add(id, id, 1);
      }
      return true;
    }

    /** Remembers the end of the run that holds the ID, so that the rest of it costs no search. */
    private boolean isPending(EntryId id) {
      for (Group group : stream.groups().values()) {
        if (!id.isAfter(pendingThrough)) {
          break;
        }
        PendingRun run = group.pending().first(id, PendingFilter.ALL);
        if (run != null && run.first().equals(id)) {
          pendingThrough = run.last();
        }
      }
      return !id.isAfter(pendingThrough);
    }

    private boolean isOldEnough(EntryId id) {
      return minId == null || minId.isAfter(id);
    }

    private void add(EntryId first, EntryId last, int count) {
      if (from == null) {
        from = first;
      }
      to = last;
      dropped += count;
    }

    private void closeStretch() {
      if (from != null) {
        stretches.add(new Stretch(from, to));
        from = null;
      }
    }
  }
}
