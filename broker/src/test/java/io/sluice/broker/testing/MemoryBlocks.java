package io.sluice.broker.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.stream.MemoryMeter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps blocks on a "disk" in memory, from which it evicts them when the test says. */
public final class MemoryBlocks implements BlockStore {
  private final int blockBytes;
  private final MemoryMeter views = new MemoryMeter();
  private final List<byte[]> disk = new ArrayList<>();
  private final Set<Body> resident = new LinkedHashSet<>();
  private final Set<Body> live = new LinkedHashSet<>();
  private int reads;

  public MemoryBlocks(int blockBytes) {
    this.blockBytes = blockBytes;
  }

  /** Returns a store for streams that never seal a block. */
  public static MemoryBlocks unused() {
    return new MemoryBlocks(Integer.MAX_VALUE);
  }

  public void evictAll() {
    List.copyOf(resident).forEach(Body::evict);
  }

  public List<BlockBody> liveBodies() {
    return List.copyOf(live);
  }

  /** Counts the blocks that were read without having been asked for in advance. */
  public int surpriseReads() {
    return reads;
  }

  @Override
  public int blockBytes() {
    return blockBytes;
  }

  @Override
  public ByteWriter newImage(int bytes) {
    return new ByteWriter(bytes);
  }

  @Override
  public BlockBody add(EntryLog owner, ByteWriter image) {
    disk.add(image.toByteArray());
    return new Body(owner, disk.size() - 1).load();
  }

  @Override
  public BlockBody readPlace(ByteReader in, EntryLog owner) {
    MalformedBytes.require(!disk.isEmpty(), "there is no such block");
    return new Body(owner, in.readInt(disk.size() - 1)).evict();
  }

  @Override
  public void looseBytesChanged(EntryLog log, int change) {}

  @Override
  public boolean hasRoomToRewrite() {
    return true;
  }

  @Override
  public long unwrittenBytes() {
    return 0;
  }

  @Override
  public long loadLimitBytes() {
    return Long.MAX_VALUE;
  }

  @Override
  public void load(Collection<BlockBody> bodies) {
    bodies.forEach(body -> ((Body) body).load());
  }

  @Override
  public void readAhead(BlockBody body) {}

  private final class Body extends BlockBody {
    private final int place;

    Body(EntryLog owner, int place) {
      super(owner);
      this.place = place;
      live.add(this);
    }

    Body load() {
      resident.add(this);
      setCold(false);
      return this;
    }

    Body evict() {
      resident.remove(this);
      dropNodes();
      setCold(live.contains(this));
      return this;
    }

    @Override
    public boolean isResident() {
      return resident.contains(this);
    }

    @Override
    public int imageBytes() {
      return disk.get(place).length;
    }

    @Override
    protected ByteReader image() {
      assertThat(live).as("bodies that have not been released").contains(this);
      reads += isResident() ? 0 : 1;
      load();
      return new ByteReader(disk.get(place), 0, imageBytes());
    }

    @Override
    protected MemoryMeter cacheMemory() {
      return views;
    }

    @Override
    protected void touch() {}

    @Override
    protected void setNeededBytes(int bytes) {}

    @Override
    protected void release() {
      assertThat(live.remove(this)).as("released for the first time").isTrue();
      evict();
    }

    @Override
    protected BlockBody copyFor(EntryLog newOwner) {
      return new Body(newOwner, place).evict();
    }

    @Override
    protected void writePlace(ByteWriter out) {
      out.writeVarint(place);
    }
  }
}
