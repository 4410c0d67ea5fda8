package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Notes the latest ID of each key in a range, until the range ends or the table is full. Then it
 * sweeps from the oldest entry to there, and removes what those supersede. A step is one node, or
 * the repacking of one block. The stream may change in any way between two steps.
 */
final class CompactionPass {
  /** How long a tombstone stays, so that a reader with no group can learn of the deletion. */
  static final long TOMBSTONE_MS = 24 * 60 * 60 * 1000;

  private static final long NO_ROOM_RETRY_MS = 10_000;

  /** Hashing or copying this many bytes takes about as long as looking at an entry. */
  private static final int BYTES_PER_WORK = 256;

  private enum Phase {
    INDEXING,
    SWEEPING,
    DONE
  }

  private record Range(EntryId from, EntryId to) {}

  private final Stream stream;
  private final EntryLog log;
  private final Leftovers leftovers;
  private final MemoryMeter memory;
  private final KeyTable keys;
  private final KeyedEntry entry = new KeyedEntry();

  /** What others have removed meanwhile. An entry that is gone supersedes nothing. */
  private final RemovedIds removed;

  private Phase phase = Phase.INDEXING;
  private EntryId indexedThrough;

  /** The last ID that this phase has dealt with. */
  private EntryId cursor;

  /** The block that the cursor is in. */
  private @Nullable Block block;

  /** Where the block began that the sweep has just left, until that has been repacked. */
  private @Nullable EntryId untidy;

  private boolean removing;
  private boolean sweptAll = true;

  CompactionPass(
      Stream stream,
      EntryId after,
      EntryId through,
      int tableBytes,
      Leftovers leftovers,
      long nowMs) {
    this.stream = stream;
    this.log = stream.log();
    this.leftovers = leftovers;
    this.memory = new MemoryMeter(log.open().memory());
    long mostKeys = log.live() - log.roughCountThrough(after);
    this.keys = new KeyTable(mostKeys, tableBytes, nowMs, new MemoryMeter(memory));
    this.removed = new RemovedIds(memory);
    this.cursor = after;
    this.indexedThrough = through;
  }

  boolean isDone() {
    return phase == Phase.DONE;
  }

  EntryId indexedThrough() {
    return indexedThrough;
  }

  /** Returns where the sweep ended, which is earlier if a group had not read so far. */
  EntryId sweptThrough() {
    return cursor;
  }

  void close() {
    memory.detach();
  }

  void beforeRemoval(EntryId from, EntryId to) {
    if (!removing && !from.isAfter(to)) {
      removed.add(from, to);
    }
  }

  /** Returns its work, as in {@link Retainer#step}. Blocks are asked for before any change. */
  long step(long nowMs) {
    if (untidy != null) {
      return tidy(untidy, nowMs);
    }
    EntryId end =
        phase == Phase.INDEXING
            ? indexedThrough
            : EntryId.min(indexedThrough, stream.reachedByAll());
    Node node = nextNode(end);
    if (node == null) {
      cursor = phase == Phase.INDEXING ? EntryId.MIN : end;
      phase = phase == Phase.INDEXING ? Phase.SWEEPING : Phase.DONE;
      return 0;
    }
    EntryId through = EntryId.min(end, node.lastId());
    long work = (long) node.entries + node.size / BYTES_PER_WORK;
    if (phase == Phase.INDEXING) {
      index(node, through);
      return work;
    }
    if (block != null && !EntryId.min(end, block.lastId()).isAfter(through)) {
      untidy = block.firstId();
    }
    return work + sweep(node, through, nowMs) * (1L + stream.groups().size());
  }

  /** Leaves the block that the last step could not read, and goes on behind it. */
  void passOverUnreadable(long retryAtMs) {
    Block unreadable = Objects.requireNonNull(block);
    leftovers.leaveUntil(unreadable.firstId(), retryAtMs);
    if (untidy == null) {
      cursor = EntryId.max(cursor, unreadable.lastId());
      sweptAll &= phase == Phase.INDEXING;
    }
    untidy = null;
  }

  private @Nullable Node nextNode(EntryId end) {
    if (!end.isAfter(cursor)) {
      return null;
    }
    EntryId from = Objects.requireNonNull(cursor.next());
    int blockIndex = log.blockIndexOfCeiling(from);
    block = blockIndex < log.blockCount() ? log.block(blockIndex) : null;
    NodeList nodes = log.open();
    if (block != null) {
      if (block.startsAfter(end)) {
        return null;
      }
      new Prefetch(0).entries(stream, List.of(block.firstId())).load();
      nodes = block.nodes();
    }
    int index = nodes.indexOfCeiling(from);
    return index == nodes.count() || nodes.get(index).startsAfter(end) ? null : nodes.get(index);
  }

  private void index(Node node, EntryId through) {
    NodeScanner scanner = new NodeScanner(node);
    while (scanner.nextLive() && scanner.compareTo(through) <= 0) {
      if (scanner.compareTo(cursor) > 0 && entry.readFrom(scanner) && !keys.put(entry)) {
        indexedThrough = Objects.requireNonNull(scanner.id().previous());
        break;
      }
    }
    cursor = through;
  }

  /** Removes neighbours as one range, and returns how many entries went. */
  private long sweep(Node node, EntryId through, long nowMs) {
    List<Range> ranges = new ArrayList<>();
    boolean previousGoes = false;
    NodeScanner scanner = new NodeScanner(node);
    while (scanner.nextLive() && scanner.compareTo(through) <= 0) {
      boolean goes = scanner.compareTo(cursor) > 0 && entry.readFrom(scanner) && goes(nowMs);
      if (goes) {
        EntryId id = scanner.id();
        ranges.add(new Range(previousGoes ? ranges.remove(ranges.size() - 1).from() : id, id));
      }
      previousGoes = goes;
    }
    cursor = through;
    long count = 0;
    removing = true;
    for (Range range : ranges) {
      count += stream.remove(range.from(), range.to());
    }
    removing = false;
    return count;
  }

  /** Decides on the entry at hand, and notes when to look again at one that must stay for now. */
  private boolean goes(long nowMs) {
    int record = keys.find(entry);
    if (record == KeyTable.ABSENT) {
      return false;
    }
    EntryId id = new EntryId(entry.ms, entry.seq);
    EntryId latest = keys.latest(record);
    if (!latest.isAfter(id)) {
      return entry.tombstone && latest.equals(id) && tombstoneGoes(id, record, nowMs);
    }
    if (removed.mayContain(latest)) {
      leftovers.leaveUntil(id, nowMs);
    } else if (isAcked(id)) {
      return true;
    }
    keys.noteOlderKept(record);
    return false;
  }

  /** It goes last, or an older value would stand for the key again. */
  private boolean tombstoneGoes(EntryId id, int record, long nowMs) {
    if (keys.hasOlderKept(record) || !sweptAll) {
      return false; // The next look at what was left takes in this too.
    }
    if (Long.compareUnsigned(id.ms(), Long.MAX_VALUE - TOMBSTONE_MS) >= 0) {
      return false;
    }
    if (nowMs < id.ms() + TOMBSTONE_MS) {
      leftovers.leaveUntil(id, id.ms() + TOMBSTONE_MS);
      return false;
    }
    return isAcked(id);
  }

  private boolean isAcked(EntryId id) {
    if (stream.hasPendingBetween(id, id)) {
      leftovers.leaveUntilAcked(id);
      return false;
    }
    return true;
  }

  private long tidy(EntryId start, long nowMs) {
    int index = log.blockIndexOfCeiling(start);
    long work = 0;
    if (index < log.blockCount() && !log.block(index).startsAfter(cursor)) {
      block = log.block(index);
      work = (long) block.live / 4 + block.size / BYTES_PER_WORK;
      if (!Repacking.tidy(stream, index, sweptAll)) {
        leftovers.leaveUntil(start, nowMs + NO_ROOM_RETRY_MS);
      }
    }
    untidy = null;
    return work;
  }
}
