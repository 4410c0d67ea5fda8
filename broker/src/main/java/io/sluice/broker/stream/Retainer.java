package io.sluice.broker.stream;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies one stream's {@link Retention} in small steps, each of a block that goes unopened or of
 * one node. How far it has got is not stored: after a restart it begins at the oldest entry.
 */
public final class Retainer {
  /** This object, its parts and its place in the engine's queue. */
  private static final int OVERHEAD_BYTES = 400;

  /** What a step costs besides its entries, in the time that it takes to look at one. */
  private static final int STEP_WORK = 16;

  private static final long UNREADABLE_RETRY_MS = 60_000;

  /** The part of a block or a node that is due. */
  private record Slice(Span span, EntryId through) {}

  private final Stream stream;
  private final Retention retention;
  private final Cutoff cutoff;
  private final Unjudged unjudged = new Unjudged();
  private final @Nullable Compaction compaction;
  private EntryId lastOpenedThrough = EntryId.MIN;
  private boolean lastStepCompacted;

  /** Nothing up to here is looked at for a while, since a block there could not be read. */
  private EntryId unreadableThrough = EntryId.MIN;

  private long unreadableSinceMs;

  Retainer(Stream stream, Retention retention) {
    this.stream = stream;
    this.retention = retention;
    this.cutoff = new Cutoff(stream.log(), retention, this::open);
    this.compaction = retention.compact() ? new Compaction(stream) : null;
    stream.log().open().memory().add(overheadBytes());
  }

  /** Gives back its memory, when another retention takes its place. */
  void close() {
    stream.log().open().memory().add(-overheadBytes());
    if (compaction != null) {
      compaction.dropPass();
    }
  }

  private int overheadBytes() {
    return OVERHEAD_BYTES + (retention.compact() ? Compaction.OVERHEAD_BYTES : 0);
  }

  /** Returns null unless the stream is compacted. */
  public @Nullable Compaction compaction() {
    return compaction;
  }

  Retention retention() {
    return retention;
  }

  /**
   * Removes a little of what is due. A block that it needs is asked for before anything changes.
   *
   * @return the work that it did, counted in entries, or 0 if nothing is due
   */
  public long step(long nowMs) {
    lastStepCompacted = false;
    long work = retention.hasLimit() || retention.whenAcked() ? trimNext(nowMs) : 0;
    if (work > 0 || compaction == null || !compaction.isInPass()) {
      return work;
    }
    lastStepCompacted = true;
    return STEP_WORK + compaction.step(nowMs);
  }

  private long trimNext(long nowMs) {
    if (hasUnreadable() && Math.abs(nowMs - unreadableSinceMs) >= UNREADABLE_RETRY_MS) {
      unjudged.reopen(EntryId.MIN, unreadableThrough);
      unreadableThrough = EntryId.MIN;
    }
    Slice slice = retention.discardUnacked() ? discardNext(nowMs) : null;
    if (slice == null) {
      slice = trimNextAcked(nowMs);
    }
    if (slice == null) {
      return 0;
    }
    long entries = slice.span() instanceof Node node ? node.entries : 0;
    return STEP_WORK + entries + (1 + entries / 4) * stream.groups().size();
  }

  /** Leaves the block that the last step could not read, and goes on behind it. */
  public void passOverUnreadable(long nowMs) {
    if (compaction != null && lastStepCompacted) {
      compaction.passOverUnreadable(nowMs + UNREADABLE_RETRY_MS);
      return;
    }
    if (!hasUnreadable()) {
      unreadableSinceMs = nowMs;
    }
    unreadableThrough = lastOpenedThrough;
  }

  private boolean hasUnreadable() {
    return !unreadableThrough.equals(EntryId.MIN);
  }

  /** Notes that a group no longer has these pending. */
  void released(EntryId from, EntryId to) {
    unjudged.reopen(from, to);
    if (compaction != null) {
      compaction.released(from, to);
    }
  }

  void beforeRemoval(EntryId from, EntryId to) {
    if (compaction != null) {
      compaction.beforeRemoval(from, to);
    }
  }

  void beforeBlocksChange(EntryId from) {
    cutoff.forgetFrom(from);
  }

  /** New entries may now take IDs that have been looked at. */
  void beforeIdsMoveBack(EntryId newLastId) {
    cutoff.forgetFrom(EntryId.MIN);
    unjudged.reopenAfter(newLastId);
    if (compaction != null) {
      compaction.beforeIdsMoveBack(newLastId);
    }
  }

  private @Nullable Slice discardNext(long nowMs) {
    Slice slice = nextSlice(unreadableThrough.next(), EntryId.MAX, false, nowMs);
    if (slice != null) {
      stream
          .groups()
          .values()
          .forEach(group -> group.counters().countDiscarded(unacked(group, slice)));
      trim(slice, References.DELETE);
    }
    return slice;
  }

  private @Nullable Slice trimNextAcked(long nowMs) {
    unjudged.judgeThrough(unreadableThrough);
    boolean allDue = retention.whenAcked() && !stream.groups().isEmpty();
    Slice slice = nextSlice(unjudged.first(), stream.reachedByAll(), allDue, nowMs);
    if (slice != null) {
      trim(slice, References.ONLY_IF_ACKED);
      unjudged.judgeThrough(endOfGapAfter(slice.through()));
    }
    return slice;
  }

  /** Resting just before a live entry leaves its block on disk until that entry is due. */
  private EntryId endOfGapAfter(EntryId id) {
    EntryId next = id.next();
    EntryId live = next == null ? null : stream.firstIdFrom(next);
    return live == null ? id : Objects.requireNonNull(live.previous());
  }

  /** Returns the first slice from one ID to another, or null if none is due. */
  private @Nullable Slice nextSlice(
      @Nullable EntryId from, EntryId to, boolean allDue, long nowMs) {
    if (from == null) {
      return null;
    }
    EntryLog log = stream.log();
    int index = log.blockIndexOfCeiling(from);
    Block block = index < log.blockCount() ? log.block(index) : null;
    EntryId first =
        block == null ? log.open().firstIdFrom(from) : EntryId.max(from, block.firstId());
    if (first == null || first.isAfter(to)) {
      return null;
    }
    EntryId through = allDue ? to : EntryId.min(to, cutoff.within(index, nowMs));
    if (first.isAfter(through)) {
      return null;
    }
    if (block == null) {
      return sliceOf(log.open(), first, through);
    }
    through = EntryId.min(through, block.lastId());
    return canGoUnopened(block, through)
        ? new Slice(block, through)
        : sliceOf(open(block), first, through);
  }

  private static Slice sliceOf(NodeList nodes, EntryId from, EntryId through) {
    Node node = nodes.get(nodes.indexOfCeiling(from));
    return new Slice(node, EntryId.min(through, node.lastId()));
  }

  private boolean canGoUnopened(Block block, EntryId through) {
    return through.equals(block.lastId())
        && !stream.hasPendingBetween(block.firstId(), through)
        && stream.groups().values().stream()
            .map(Group::position)
            .allMatch(position -> block.startsAfter(position) || !through.isAfter(position));
  }

  private NodeList open(Block block) {
    lastOpenedThrough = block.lastId();
    new Prefetch(0).entries(stream, List.of(block.firstId())).load();
    return block.nodes();
  }

  private void trim(Slice slice, References references) {
    new Trim(0, slice.through().next(), false, Trim.NO_LIMIT, references)
        .applyFrom(slice.span().firstId(), stream);
  }

  private static long unacked(Group group, Slice slice) {
    if (!(slice.span() instanceof Node node)) {
      return slice.span().startsAfter(group.position()) ? slice.span().live : 0;
    }
    long count = 0;
    NodeScanner scanner = new NodeScanner(node);
    while (scanner.nextLive() && scanner.compareTo(slice.through()) <= 0) {
      count += group.hasYetToAck(scanner.id()) ? 1 : 0;
    }
    return count;
  }
}
