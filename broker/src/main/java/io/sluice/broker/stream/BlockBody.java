package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A block's bytes, which the {@link BlockStore} keeps in memory, on disk or in both. */
public abstract class BlockBody {
  private final EntryLog owner;

  /** The latest description. */
  @Nullable Block block;

  /** Views of the image, with the later deletions applied. */
  @Nullable NodeList nodes;

  private boolean cold;

  protected BlockBody(EntryLog owner) {
    this.owner = owner;
  }

  public final EntryLog owner() {
    return owner;
  }

  /** Tells whether {@link #image} can answer without the disk. */
  public abstract boolean isResident();

  public abstract int imageBytes();

  /** Returns the bytes that {@link BlockImage} reads. This may throw, to put an operation off. */
  protected abstract ByteReader image();

  /** Returns the meter that the views of the image count toward. */
  protected abstract MemoryMeter cacheMemory();

  /** Notes that the nodes are in use. */
  protected abstract void touch();

  /** Notes how much of the image is still of use. */
  protected abstract void setNeededBytes(int bytes);

  /** Notes that its block is gone. */
  protected abstract void release();

  protected abstract BlockBody copyFor(EntryLog newOwner);

  /** Writes what {@link BlockStore#readPlace} reads. A checkpoint's thread may call this. */
  protected abstract void writePlace(ByteWriter out);

  /** The store says whether its stream needs this and it is on disk alone, at each change. */
  protected final void setCold(boolean nowCold) {
    if (cold != nowCold) {
      cold = nowCold;
      owner.countCold(nowCold ? 1 : -1);
    }
  }

  /** The store calls this as it lets go of the image. */
  protected final void dropNodes() {
    if (nodes != null) {
      nodes.memory().detach();
      nodes = null;
    }
  }
}
