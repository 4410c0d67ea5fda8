package io.sluice.broker.storage;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The start of a frame. It has a checksum of its own, so that a header can be recognised among
 * damaged bytes.
 *
 * <p>A header with no payload is an end mark. It is written where the next frame will go, once the
 * frame before it is synced, and so proves that that frame was whole.
 */
record FrameHeader(long sequence, int payloadBytes, int payloadChecksum) {
  static final int BYTES = 20;

  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  static FrameHeader endMark(long sequence) {
    return new FrameHeader(sequence, 0, 0);
  }

  /** Takes the end mark's place once a further file exists, so that the loss of that one shows. */
  static FrameHeader continuedMark(long sequence) {
    return new FrameHeader(sequence, -1, 0);
  }

  void writeTo(ByteBuffer out, long epoch) {
    out.putLong(sequence).putInt(payloadBytes).putInt(payloadChecksum).putInt(checksum(epoch));
  }

  /** Returns the header at the offset, or null if there is none from this epoch. */
  static @Nullable FrameHeader at(ByteBuffer contents, int offset, long epoch) {
    if (contents.limit() - offset < BYTES) {
      return null;
    }
    FrameHeader header =
        new FrameHeader(
            sequenceAt(contents, offset),
            contents.getInt(offset + Long.BYTES),
            contents.getInt(offset + Long.BYTES + Integer.BYTES));
    return contents.getInt(offset + CHECKED_BYTES) == header.checksum(epoch) ? header : null;
  }

  /** Returns the sequence that a header at the offset would have. */
  static long sequenceAt(ByteBuffer contents, int offset) {
    return contents.getLong(offset);
  }

  private int checksum(long epoch) {
    ByteBuffer covered = ByteBuffer.allocate(Long.BYTES + CHECKED_BYTES);
    covered.putLong(epoch).putLong(sequence).putInt(payloadBytes).putInt(payloadChecksum);
    return Checksums.of(covered.array(), 0, covered.capacity());
  }
}
