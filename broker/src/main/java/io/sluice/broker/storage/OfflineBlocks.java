package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.EntryLog;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamRepair;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of a data directory that must not be changed. Replay seals further blocks, and those
 * that memory has no room for go to segments somewhere else.
 */
final class OfflineBlocks implements BlockStore, Closeable {
  private final StorageLimits limits;
  private final SegmentReader source;
  private final Worker.Job<Path> spoolDirectory;
  private final MemoryMeter views = new MemoryMeter();
  private final Set<Body> resident = new LinkedHashSet<>();
  private @Nullable SegmentSpool spool;
  private long residentBytes;

  /**
   * @param spoolDirectory is asked once at most, when a block first has to be written
   */
  OfflineBlocks(Path segments, StorageLimits limits, Worker.Job<Path> spoolDirectory) {
    this.limits = limits;
    this.source = new SegmentReader(segments, false, limits.blockBytes());
    this.spoolDirectory = spoolDirectory;
  }

  static BlockPlace placeOf(BlockBody body) {
    return Objects.requireNonNull(((Body) body).place);
  }

  static long bytesOf(List<Stream> streams) {
    return streams.stream()
        .flatMap(stream -> StreamRepair.blocksOf(stream).stream())
        .mapToLong(block -> block.body().imageBytes())
        .sum();
  }

  BlockBody bodyAt(BlockPlace place, EntryLog owner) {
    Body body = new Body(owner, place.imageBytes(), place.sealedBytes());
    body.place = place;
    return body;
  }

  /** Puts every block of the streams in the new segments, durably. */
  void writeAll(List<Stream> streams, Progress progress) throws IOException {
    long totalBytes = bytesOf(streams);
    long doneBytes = 0;
    // Copies of a stream share their blocks, and should go on doing so.
    Map<BlockPlace, BlockPlace> moved = new HashMap<>();
    for (Stream stream : streams) {
      for (StreamRepair.Extent block : StreamRepair.blocksOf(stream)) {
        Body body = (Body) block.body();
        BlockPlace old = body.place;
        if (old != null && moved.containsKey(old)) {
          body.place = moved.get(old);
          body.spooled = true;
        } else if (!body.spooled) {
          body.spool();
          if (old != null) {
            moved.put(old, placeOf(body));
          }
        }
        doneBytes += body.imageBytes;
        progress.update("Writing", doneBytes, totalBytes);
      }
    }
    spool().finishSegment();
  }

  private SegmentSpool spool() throws IOException {
    if (spool == null) {
      spool = new SegmentSpool(spoolDirectory.run(), limits);
    }
    return spool;
  }

  @Override
  public int blockBytes() {
    return limits.blockBytes();
  }

  @Override
  public ByteWriter newImage(int bytes) {
    return new ByteWriter(bytes);
  }

  @Override
  public BlockBody add(EntryLog owner, ByteWriter image) {
    Body body = new Body(owner, image.length(), 0);
    body.keep(image.array());
    return body;
  }

  @Override
  public BlockBody readPlace(ByteReader in, EntryLog owner) {
    return bodyAt(BlockPlace.readFrom(in), owner);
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
    return limits.loadBytes();
  }

  /** There is nothing else to do meanwhile, so each block is read when it is used. */
  @Override
  public void load(Collection<BlockBody> bodies) {}

  @Override
  public void readAhead(BlockBody body) {}

  @Override
  public void close() throws IOException {
    if (spool != null) {
      spool.close();
    }
  }

  private final class Body extends BlockBody {
    private final int imageBytes;
    private int sealedBytes;
    private byte @Nullable [] image;
    private @Nullable BlockPlace place;

    /** Whether the place is in the new segments. */
    private boolean spooled;

    Body(EntryLog owner, int imageBytes, int sealedBytes) {
      super(owner);
      this.imageBytes = imageBytes;
      this.sealedBytes = sealedBytes;
    }

    /** Images are never reused, so one may be evicted while its nodes are being read. */
    void keep(byte[] newImage) {
      try {
        while (!resident.isEmpty() && residentBytes + views.bytes() > limits.mostCacheBytes()) {
          Body oldest = resident.iterator().next();
          if (oldest.place == null) {
            oldest.spool();
          }
          oldest.release();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      image = newImage;
      resident.add(this);
      residentBytes += imageBytes;
    }

    void spool() throws IOException {
      place = OfflineBlocks.this.spool().write(image(), sealedBytes);
      spooled = true;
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
      byte[] bytes = image;
      if (bytes == null) {
        bytes = new byte[imageBytes];
        try {
          if (spooled) {
            OfflineBlocks.this.spool().read(placeOf(this), bytes);
          } else {
            source.read(placeOf(this), bytes);
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        keep(bytes);
      }
      return new ByteReader(bytes, 0, imageBytes);
    }

    @Override
    protected MemoryMeter cacheMemory() {
      return views;
    }

    @Override
    protected void touch() {}

    @Override
    protected void setNeededBytes(int bytes) {
      sealedBytes = sealedBytes == 0 ? bytes : sealedBytes;
    }

    @Override
    protected void release() {
      if (resident.remove(this)) {
        residentBytes -= imageBytes;
        image = null;
        dropNodes();
      }
    }

    @Override
    protected BlockBody copyFor(EntryLog newOwner) {
      Body copy = new Body(newOwner, imageBytes, sealedBytes);
      copy.place = place;
      copy.spooled = spooled;
      if (place == null) {
        copy.keep(Objects.requireNonNull(image));
      }
      return copy;
    }

    @Override
    protected void writePlace(ByteWriter out) {
      BlockPlace at = placeOf(this);
      new BlockPlace(at.segmentId(), at.offset(), imageBytes, sealedBytes).writeTo(out);
    }
  }
}
