package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;

/**
 * Where a checkpoint says that a block is.
 *
 * @param sealedBytes the size of its nodes when it was sealed
 */
record BlockPlace(long segmentId, int offset, int imageBytes, int sealedBytes) {
  static BlockPlace readFrom(ByteReader in) {
    long segmentId = in.readVarint();
    int offset = in.readInt(Integer.MAX_VALUE);
    int imageBytes = in.readInt(Integer.MAX_VALUE - FrameHeader.BYTES);
    return new BlockPlace(segmentId, offset, imageBytes, in.readInt(imageBytes));
  }

  void writeTo(ByteWriter out) {
    out.writeVarint(segmentId);
    out.writeVarint(offset);
    out.writeVarint(imageBytes);
    out.writeVarint(sealedBytes);
  }

  int frameBytes() {
    return FrameHeader.BYTES + imageBytes;
  }
}
