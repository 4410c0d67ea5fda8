package io.sluice.broker.storage;

import io.sluice.broker.stream.MemoryMeter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts the blocks that are in memory, and chooses which to evict. Confined to the loop.
 *
 * <p>Blocks that have just been written and blocks that were read back queue apart, so that a
 * reader of old data cannot push out what the consumers at the tail are about to take.
 */
final class BlockCache {
  /** What a body's place in a queue takes. */
  private static final int QUEUE_BYTES = 56;

  /** Counts the nodes that are views of images. */
  final MemoryMeter viewMemory = new MemoryMeter();

  final ImagePool pool;
  private final Set<CachedBody> justWritten = new LinkedHashSet<>();
  private final Set<CachedBody> readBack = new LinkedHashSet<>();

  /** Images that an operation may still be looking at. */
  private final List<byte[]> retired = new ArrayList<>();

  private long unwrittenBytes;
  private long justWrittenBytes;
  private long readBackBytes;
  private long speculativeBytes;
  private @Nullable CachedBody lastTouched;

  BlockCache(long poolBytes) {
    this.pool = new ImagePool(poolBytes);
  }

  long bytes() {
    return unwrittenBytes + justWrittenBytes + readBackBytes + viewMemory.bytes();
  }

  long unwrittenBytes() {
    return unwrittenBytes;
  }

  long speculativeBytes() {
    return speculativeBytes;
  }

  void addUnwritten(CachedBody body, byte[] image) {
    body.setImage(image);
    unwrittenBytes += bytesOf(body);
  }

  void markWritten(CachedBody body) {
    body.written = true;
    unwrittenBytes -= bytesOf(body);
    justWrittenBytes += bytesOf(body);
    justWritten.add(body);
  }

  void addReadBack(CachedBody body, byte[] image) {
    body.setImage(image);
    readBackBytes += bytesOf(body);
    readBack.add(body);
  }

  void setSpeculative(CachedBody body, boolean speculative) {
    if (body.speculative != speculative) {
      body.speculative = speculative;
      speculativeBytes += speculative ? body.imageBytes() : -body.imageBytes();
    }
  }

  void touch(CachedBody body) {
    if (body != lastTouched) {
      lastTouched = body;
      setSpeculative(body, false);
      if (readBack.remove(body)) {
        readBack.add(body);
      }
    }
  }

  /** Takes a body out of memory. Its image is not reused before {@link #recycle}. */
  void remove(CachedBody body) {
    setSpeculative(body, false);
    lastTouched = null;
    if (!body.isResident()) {
      return;
    }
    if (!body.written) {
      unwrittenBytes -= bytesOf(body);
    } else if (justWritten.remove(body)) {
      justWrittenBytes -= bytesOf(body);
    } else {
      readBack.remove(body);
      readBackBytes -= bytesOf(body);
    }
    retired.add(body.evict());
  }

  /** Evicts what it can of what is over the capacity. */
  void shrinkTo(long capacityBytes) {
    while (bytes() > capacityBytes) {
      boolean readersHaveMore = readBackBytes > justWrittenBytes;
      CachedBody victim = oldestUnpinned(readersHaveMore ? readBack : justWritten);
      victim = victim != null ? victim : oldestUnpinned(readersHaveMore ? justWritten : readBack);
      if (victim == null) {
        return;
      }
      remove(victim);
    }
  }

  /** Call this only while nothing is being read. */
  void recycle() {
    if (!retired.isEmpty()) {
      retired.forEach(pool::give);
      retired.clear();
    }
  }

  /** Leaves the retired images to the collector, so that a long operation cannot pile them up. */
  void abandonRetired() {
    retired.clear();
  }

  private static @Nullable CachedBody oldestUnpinned(Set<CachedBody> queue) {
    for (CachedBody body : queue) {
      if (body.pins == 0) {
        return body;
      }
    }
    return null;
  }

  private static long bytesOf(CachedBody body) {
    return (long) QUEUE_BYTES + body.memoryBytes();
  }
}
