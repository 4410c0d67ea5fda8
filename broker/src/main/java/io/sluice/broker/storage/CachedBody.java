package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.stream.MemoryMeter;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A block's bytes. They begin in memory alone, are given a place in a segment, are written there,
 * and from then on may be evicted and read in again. Confined to the loop, but for its place.
 */
final class CachedBody extends BlockBody {
  private final Blocks blocks;
  private final int imageBytes;
  private byte @Nullable [] image;
  @Nullable Segment segment;
  int offset;

  /** The size of its nodes when it was sealed, and of those that are left. */
  private int sealedBytes;

  private int neededBytes;

  /** How many waiting operations need it to stay in memory. */
  int pins;

  boolean written;
  boolean released;
  boolean loading;
  private boolean changedSinceLoaded;
  boolean reportedUnreadable;

  /** It was read ahead, and has not been used yet. */
  boolean speculative;

  CachedBody(Blocks blocks, EntryLog owner, int imageBytes, int sealedBytes) {
    super(owner);
    this.blocks = blocks;
    this.imageBytes = imageBytes;
    this.sealedBytes = sealedBytes;
    blocks.small.tally(this, 1);
  }

  void place(Segment newSegment, int newOffset) {
    segment = newSegment;
    offset = newOffset;
    newSegment.neededBytes += shareOfSegment();
    blocks.segments.link(this, newSegment);
  }

  private void findAt(Segment existing, int existingOffset) {
    written = true;
    place(existing, existingOffset);
    setCold(true);
  }

  void setImage(byte[] newImage) {
    image = newImage;
    changedSinceLoaded = false;
    setCold(false);
  }

  Segment segment() {
    return Objects.requireNonNull(segment);
  }

  /** Returns the image, which must be in memory. */
  ByteReader residentImage() {
    return new ByteReader(Objects.requireNonNull(image), 0, imageBytes);
  }

  int memoryBytes() {
    return Objects.requireNonNull(image).length;
  }

  /** Lets go of the image, and returns it. */
  byte[] evict() {
    byte[] evicted = Objects.requireNonNull(image);
    image = null;
    dropNodes();
    setCold(!released);
    return evicted;
  }

  @Override
  public boolean isResident() {
    return image != null;
  }

  @Override
  public int imageBytes() {
    return imageBytes;
  }

  @Override
  protected ByteReader image() {
    blocks.require(this);
    return residentImage();
  }

  @Override
  protected MemoryMeter cacheMemory() {
    return blocks.cache.viewMemory;
  }

  @Override
  protected void touch() {
    blocks.cache.touch(this);
  }

  @Override
  protected void setNeededBytes(int bytes) {
    if (bytes > 0 && written && isResident() && !changedSinceLoaded) {
      changedSinceLoaded = true;
      blocks.changedBlocks++;
    }
    long shareBefore = shareOfSegment();
    sealedBytes = sealedBytes == 0 ? bytes : sealedBytes;
    neededBytes = bytes;
    if (segment != null) {
      segment.neededBytes += shareOfSegment() - shareBefore;
    }
  }

  @Override
  protected void release() {
    setNeededBytes(0);
    released = true;
    setCold(false);
    if (segment != null) {
      blocks.segments.unlink(segment);
    }
    blocks.released(this);
  }

  @Override
  protected BlockBody copyFor(EntryLog newOwner) {
    CachedBody copy = new CachedBody(blocks, newOwner, imageBytes, sealedBytes);
    if (written) {
      copy.findAt(segment(), offset);
    } else {
      blocks.addUnwritten(copy, Objects.requireNonNull(image).clone());
    }
    return copy;
  }

  @Override
  protected void writePlace(ByteWriter out) {
    storedPlace().writeTo(out);
  }

  BlockPlace storedPlace() {
    return new BlockPlace(segment().id, offset, imageBytes, sealedBytes);
  }

  static CachedBody readPlace(ByteReader in, Blocks blocks, EntryLog owner) throws IOException {
    BlockPlace at = BlockPlace.readFrom(in);
    CachedBody body = new CachedBody(blocks, owner, at.imageBytes(), at.sealedBytes());
    body.findAt(blocks.segments.holding(at.segmentId(), at.offset(), at.frameBytes()), at.offset());
    return body;
  }

  private long shareOfSegment() {
    return neededBytes == 0
        ? 0
        : (long) (FrameHeader.BYTES + imageBytes) * neededBytes / sealedBytes;
  }
}
