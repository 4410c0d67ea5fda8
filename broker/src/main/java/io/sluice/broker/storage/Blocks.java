package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.topic.Budget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The streams' blocks, in the cache and in segments. Confined to the loop. */
final class Blocks implements BlockStore {
  final Segments segments;
  final BlockCache cache;
  final BlockLoader loader;
  final SegmentWriter writer;
  final SmallBlocks small;

  /** Counts the written blocks that have lost some entries, each of which replay must read. */
  long changedBlocks;

  private final StorageLimits limits;

  /** The streams that have full nodes in no block, those that have had them longest first. */
  private final Set<EntryLog> loose = new LinkedHashSet<>();

  private long looseBytes;
  private @Nullable Engine engine;
  private BooleanSupplier diskHasRoomToMove = () -> true;

  Blocks(Disk disk, StorageLimits limits, Worker.Control control, Host host) throws IOException {
    this.limits = limits;
    this.small = new SmallBlocks(limits);
    this.segments = new Segments(disk.directory.segments());
    this.cache =
        new BlockCache(Math.min(2 * limits.writeBehindBytes(), limits.leastCacheBytes() / 2));
    SegmentReader reader = new SegmentReader(segments.directory, disk.direct, limits.blockBytes());
    this.loader =
        new BlockLoader(cache, reader, control, host, loadLimitBytes(), this::evictExcess);
    this.writer = new SegmentWriter(disk, segments, cache, limits, control, host);
  }

  void serve(Engine newEngine) {
    engine = newEngine;
  }

  void keepWithin(DiskSpace space) {
    diskHasRoomToMove = space::hasRoomToMove;
  }

  @Override
  public int blockBytes() {
    return limits.blockBytes();
  }

  @Override
  public ByteWriter newImage(int bytes) {
    return new ByteWriter(cache.pool.take(bytes));
  }

  @Override
  public BlockBody add(EntryLog owner, ByteWriter image) {
    CachedBody body = new CachedBody(this, owner, image.length(), 0);
    addUnwritten(body, image.array());
    return body;
  }

  void addUnwritten(CachedBody body, byte[] image) {
    cache.addUnwritten(body, image);
    writer.add(body);
  }

  @Override
  public BlockBody readPlace(ByteReader in, EntryLog owner) {
    try {
      return CachedBody.readPlace(in, this, owner);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One that has its place and is not written yet stays, since the thread may be at it. */
  void released(CachedBody body) {
    small.tally(body, -1);
    if (body.segment == null) {
      writer.remove(body);
    }
    if (body.segment == null || body.written) {
      cache.remove(body);
    }
  }

  @Override
  public void looseBytesChanged(EntryLog log, int change) {
    looseBytes += change;
    if (log.looseBytes() == 0) {
      loose.remove(log);
    } else if (log.looseBytes() == change) {
      loose.add(log);
    }
  }

  Set<EntryLog> looseLogs() {
    return Collections.unmodifiableSet(loose);
  }

  /** Returns a stream whose full nodes should be sealed early to free memory, if any. */
  @Nullable EntryLog nextToSeal() {
    Budget budget = engine().budget();
    // A stream that had to seal each node alone would fill memory with its blocks' descriptions.
    boolean tight =
        looseBytes > budget.limitBytes() / 16 && budget.usedBytes() > budget.limitBytes() / 2;
    return tight && !writer.isStuck() ? loose.iterator().next() : null;
  }

  @Override
  public boolean hasRoomToRewrite() {
    return !isBehind() && !writer.isStuck() && diskHasRoomToMove.getAsBoolean();
  }

  /** Tells whether blocks are being made faster than they are written. */
  boolean isBehind() {
    return cache.unwrittenBytes() > 2 * (limits.writeBehindBytes() + limits.batchBytes());
  }

  @Override
  public long unwrittenBytes() {
    return cache.unwrittenBytes();
  }

  @Override
  public long loadLimitBytes() {
    return limits.loadBytes();
  }

  @Override
  public void load(Collection<BlockBody> bodies) {
    boolean allResident = true;
    for (BlockBody body : bodies) {
      allResident &= body.isResident();
    }
    if (!allResident) {
      read(bodies, true);
    }
  }

  void require(CachedBody body) {
    if (!body.isResident()) {
      read(List.of(body), false);
    }
    cache.touch(body);
  }

  private void read(Collection<BlockBody> bodies, boolean inAdvance) {
    ColdReads coldReads = engine().coldReads();
    coldReads.putOffIfPossible(bodies, inAdvance);
    List<CachedBody> own = own(bodies);
    own.forEach(body -> body.pins++);
    try {
      cache.shrinkTo(capacityBytes());
      cache.abandonRetired();
      for (CachedBody body : own) {
        if (!body.isResident()) {
          loader.readInPlace(body);
        }
      }
    } catch (IOException e) {
      throw coldReads.unreadable(e, inAdvance);
    } finally {
      own.forEach(body -> body.pins--);
    }
  }

  @Override
  public void readAhead(BlockBody body) {
    loader.readAhead((CachedBody) body);
  }

  static List<CachedBody> own(Collection<BlockBody> bodies) {
    return bodies.stream().map(CachedBody.class::cast).toList();
  }

  /** Call this only while nothing is being read. */
  void evictExcess() {
    if (cache.bytes() > limits.leastCacheBytes()) {
      cache.shrinkTo(capacityBytes());
    }
    cache.recycle();
  }

  /** The cache has the memory that nothing else is using. */
  long capacityBytes() {
    Budget budget = engine().budget();
    long unusedBytes = budget.limitBytes() - budget.usedBytes();
    return Math.max(limits.leastCacheBytes(), Math.min(limits.mostCacheBytes(), unusedBytes));
  }

  private Engine engine() {
    return Objects.requireNonNull(engine);
  }
}
