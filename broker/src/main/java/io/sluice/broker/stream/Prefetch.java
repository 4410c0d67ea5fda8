package io.sluice.broker.stream;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out which blocks an operation will open, so that they can be read from disk before it
 * changes anything. Streams that are wholly in memory are passed over. It may name a block too
 * many. One that it misses is read when it is reached.
 */
public final class Prefetch {
  private static final int BLOCKS_AHEAD = 4;

  private final long replyBytes;
  private Set<BlockBody> wanted = Set.of();
  private long wantedBytes;
  private @Nullable BlockStore store;
  private @Nullable Block latest;

  /** Plans for an operation whose reply holds no more than this. */
  public Prefetch(long replyBytes) {
    this.replyBytes = replyBytes;
  }

  /** Has the blocks in memory on return, or throws to put the operation off until they are. */
  public void load() {
    if (store != null) {
      store.load(wanted);
    }
  }

  /** Tells whether the plan is within the limit, and needs nothing from the disk. */
  public boolean isInMemory() {
    return (store == null || wantedBytes <= store.loadLimitBytes())
        && wanted.stream().allMatch(BlockBody::isResident);
  }

  /** For reading one entry. Rising IDs cost little. */
  public Prefetch entry(Stream stream, EntryId id) {
    Block known = latest;
    boolean planned =
        known != null
            && known.body.owner() == stream.log()
            && !known.startsAfter(id)
            && !known.endsBefore(id);
    return planned ? this : range(stream, id, id);
  }

  /** For reading or removing all the entries from one ID to another. */
  public Prefetch range(Stream stream, EntryId first, EntryId last) {
    if (stream.log().hasColdBlocks()) {
      between(stream.log(), first, last);
    }
    return this;
  }

  /** For {@link Ranges#forward}. */
  public Prefetch forward(Stream stream, EntryId low, EntryId high, long count) {
    return walk(stream.log(), low, high, count, 1, false);
  }

  /** For {@link Ranges#backward}. */
  public Prefetch backward(Stream stream, EntryId low, EntryId high, long count) {
    return walk(stream.log(), low, high, count, -1, false);
  }

  /** For a read of what the group has not reached. */
  public Prefetch unread(Group group, long count) {
    EntryId from = group.position().next();
    return from == null ? this : walk(group.stream().log(), from, EntryId.MAX, count, 1, true);
  }

  /**
   * Loads the entries with these IDs for a change that must be whole. If their blocks are too many
   * to hold at once, it reads them all in turn first, so that damage shows before anything changes.
   */
  public void loadToChange(Stream stream, List<EntryId> ids) {
    entries(stream, ids).load();
    if (store != null && wantedBytes > store.loadLimitBytes()) {
      ids.stream().sorted().forEach(stream.cursor()::find);
    }
  }

  /** For reading the entries with these IDs. */
  public Prefetch entries(Stream stream, List<EntryId> ids) {
    for (int i = 0; i < ids.size() && stream.log().hasColdBlocks(); i++) {
      entry(stream, ids.get(i));
    }
    return this;
  }

  /** For looking at up to {@code count} pending entries that match, in ID order. */
  public Prefetch pending(Group group, EntryId from, PendingFilter filter, long count) {
    PendingList pending = group.pending();
    if (group.stream().log().hasColdBlocks()) {
      runs(
          group,
          count,
          run -> run == null ? pending.first(from, filter) : pending.after(run, filter));
    }
    return this;
  }

  /** For {@link Claims#autoClaim}, which also looks at entries that are not idle. */
  public Prefetch autoClaim(Group group, EntryId from, PendingFilter idle, int count) {
    EntryLog log = group.stream().log();
    long looks = (long) count * Claims.LOOKS_PER_CLAIM;
    PendingRun run = log.hasColdBlocks() ? group.pending().first(from, PendingFilter.ALL) : null;
    for (long left = count; run != null && left > 0 && looks > 0; ) {
      boolean taken = idle.matches(run.delivery());
      int length = (int) Math.min(run.length(), taken ? left : looks);
      looks = between(log, run.first(), run.first().plus(length - 1)) ? looks - length : 0;
      left -= taken ? length : 0;
      run = group.pending().after(run, PendingFilter.ALL);
    }
    return this;
  }

  /** For {@link IdleReads#read}. */
  public Prefetch idle(Group group, long minIdleMs, long count, long nowMs) {
    DeliveryOrder order =
        group.stream().log().hasColdBlocks() ? IdleReads.candidates(group, minIdleMs, nowMs) : null;
    if (order != null) {
      runs(group, count, run -> order.next());
    }
    return this;
  }

  /** For {@link Group#lag} and {@link Group#oldestUnackedId}. */
  public Prefetch backlogs(Collection<Group> groups) {
    for (Group group : groups) {
      Block block = group.blockWithoutBookmark();
      if (block != null && !block.body.isResident()) {
        want(block);
      }
    }
    return this;
  }

  /** For a trim, after {@code added} more entries have been appended. */
  public Prefetch trim(Stream stream, Trim trim, int added) {
    if (stream.log().hasColdBlocks()) {
      Block last = trim.findBlocksToOpen(stream, added, this::want);
      if (last != null) {
        readAhead(stream.log(), stream.log().blockIndexOfCeiling(last.lastId()) + 1, 1, 1);
      }
    }
    return this;
  }

  private Prefetch walk(
      EntryLog log, EntryId low, EntryId high, long count, int step, boolean willGoOn) {
    if (!log.hasColdBlocks()) {
      return this;
    }
    int start = log.blockIndexOfCeiling(step > 0 ? low : high);
    long left = count;
    if (step < 0 && start == log.blockCount() && start > 0) {
      left -= log.open().live() - log.open().countAfter(high);
      start--;
    }
    long bytes = 0;
    int index = start;
    for (;
        left > 0 && bytes <= replyBytes && index >= 0 && index < log.blockCount();
        index += step) {
      Block block = log.block(index);
      if (step > 0 ? block.startsAfter(high) : block.endsBefore(low)) {
        return this;
      }
      if (!block.startsAfter(high) && !want(block)) {
        break;
      }
      left -= liveWithin(block, low, high, willGoOn);
      bytes += index == start ? 0 : block.size;
    }
    // A reader that passes from a block in memory to the next is paging, not searching.
    if (willGoOn || (Math.abs(index - start) > 1 && log.block(start).body.isResident())) {
      readAhead(log, index, step, BLOCKS_AHEAD);
    }
    return this;
  }

  /**
   * Guesses if the range ends inside a block that is not in memory. A reader that will go on loses
   * nothing by a block too many, and may not get another try.
   */
  private static long liveWithin(Block block, EntryId low, EntryId high, boolean willGoOn) {
    if (!low.isAfter(block.firstId()) && !block.lastId().isAfter(high)) {
      return block.live;
    }
    if (!block.body.isResident()) {
      return willGoOn ? 1 : (block.live + 1L) / 2;
    }
    EntryId before = low.previous();
    NodeList nodes = block.nodes();
    return (before == null ? block.live : nodes.countAfter(before)) - nodes.countAfter(high);
  }

  private void runs(
      Group group, long count, Function<@Nullable PendingRun, @Nullable PendingRun> next) {
    EntryLog log = group.stream().log();
    long left = Math.min(count, replyBytes); // No entry takes less than a byte.
    for (PendingRun run = null; left > 0 && (run = next.apply(run)) != null; ) {
      int length = (int) Math.min(left, run.length());
      left = between(log, run.first(), run.first().plus(length - 1)) ? left - length : 0;
    }
  }

  private boolean between(EntryLog log, EntryId first, EntryId last) {
    int index = log.blockIndexOfCeiling(first);
    for (; index < log.blockCount() && !log.block(index).startsAfter(last); index++) {
      if (!want(log.block(index))) {
        return false;
      }
    }
    return true;
  }

  /** Adds a block, and tells whether there was room for it. */
  private boolean want(Block block) {
    if (store == null) {
      store = block.body.owner().store();
      wanted = new LinkedHashSet<>();
    }
    if (wantedBytes > store.loadLimitBytes()) {
      return false;
    }
    latest = block;
    if (wanted.add(block.body)) {
      wantedBytes += block.body.imageBytes();
    }
    return true;
  }

  private static void readAhead(EntryLog log, int from, int step, int blocks) {
    for (int i = 0, index = from; i < blocks && index >= 0 && index < log.blockCount(); i++) {
      log.store().readAhead(log.block(index).body);
      index += step;
    }
  }
}
