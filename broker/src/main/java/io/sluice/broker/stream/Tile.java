package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import java.util.ArrayList;
import java.util.List;

/**
 * Some of 64 consecutive IDs. Pending entries are kept, journaled and acked a tile at a time, so
 * that a batch costs little even when several consumers share it by key.
 *
 * @param base a sequence number that is a multiple of 64
 * @param mask bit n stands for the ID whose sequence number is {@code base + n}
 */
public record Tile(long ms, long base, long mask) {
  private static final int OFFSET_BITS = Long.SIZE - 1;

  public static Tile of(EntryId id) {
    return new Tile(id.ms(), baseOf(id.seq()), 1L << id.seq());
  }

  static long baseOf(long seq) {
    return seq & ~OFFSET_BITS;
  }

  /** Returns the tiles of {@code count} consecutive IDs. */
  public static List<Tile> ofRange(EntryId first, int count) {
    List<Tile> tiles = new ArrayList<>(1 + count / Long.SIZE);
    for (int done = 0; done < count; ) {
      long seq = first.seq() + done;
      int length = Math.min(count - done, Long.SIZE - (int) (seq & OFFSET_BITS));
      tiles.add(new Tile(first.ms(), baseOf(seq), (-1L >>> -length) << seq));
      done += length;
    }
    return tiles;
  }

  /** Returns the tiles of a mask whose bit 0 stands for any ID. */
  public static List<Tile> ofMask(EntryId first, long mask) {
    int offset = (int) (first.seq() & OFFSET_BITS);
    Tile low = new Tile(first.ms(), baseOf(first.seq()), mask << offset);
    long overflow = offset == 0 ? 0 : mask >>> -offset;
    return overflow == 0
        ? List.of(low)
        : List.of(low, new Tile(low.ms, low.base + Long.SIZE, overflow));
  }

  public static Tile readFrom(ByteReader in) {
    Tile tile = new Tile(in.readVarint(), in.readVarint(), in.readVarint());
    MalformedBytes.require(tile.base == baseOf(tile.base) && tile.mask != 0, "a tile is amiss");
    return tile;
  }

  public void writeTo(ByteWriter out) {
    out.writeVarint(ms);
    out.writeVarint(base);
    out.writeVarint(mask);
  }

  public int count() {
    return Long.bitCount(mask);
  }

  /** Returns other IDs of the same 64. */
  public Tile with(long newMask) {
    return new Tile(ms, base, newMask);
  }

  public EntryId first() {
    return new EntryId(ms, base + Long.numberOfTrailingZeros(mask));
  }

  public EntryId last() {
    return new EntryId(ms, base + OFFSET_BITS - Long.numberOfLeadingZeros(mask));
  }
}
