package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The start of a frame. It has a checksum of its own, so that a header can be recognised among
 * damaged bytes.
 *
 * <p>A header with no payload is an end mark. It is written where the next frame would go, and says
 * of the frames before it what that frame would.
 *
 * @param unsynced how many journal frames just before this one were not yet synced
 * @param number the low half of the frame's number. In a segment, its offset
 */
record FrameHeader(int unsynced, int number, int payloadBytes, int payloadChecksum) {
  static final int BYTES = 20;
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  static FrameHeader of(int unsynced, long number, ByteReader payload) {
    return new FrameHeader(unsynced, (int) number, payload.remaining(), checksumOf(payload));
  }

  static FrameHeader endMark(int unsynced, long number) {
    return new FrameHeader(unsynced, (int) number, 0, 0);
  }

  /** Takes the end mark's place once a further file exists, so that the loss of that one shows. */
  static FrameHeader continuedMark(long number) {
    return new FrameHeader(0, (int) number, -1, 0);
  }

  boolean describes(ByteReader payload) {
    return payload.remaining() == payloadBytes && checksumOf(payload) == payloadChecksum;
  }

  ByteBuffer encode(long epoch) {
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES + BYTES).putLong(epoch);
    out.putInt(unsynced).putInt(number).putInt(payloadBytes).putInt(payloadChecksum);
    out.putInt(Checksums.of(out.array(), 0, Long.BYTES + CHECKED_BYTES));
    return out.slice(Long.BYTES, BYTES);
  }

  /** Returns the header at the offset, or null if there is none from this epoch. */
  static @Nullable FrameHeader at(ByteBuffer contents, int offset, long epoch) {
    if (contents.limit() - offset < BYTES) {
      return null;
    }
    ByteBuffer in = contents.slice(offset, BYTES);
    FrameHeader header = new FrameHeader(in.getInt(), in.getInt(), in.getInt(), in.getInt());
    return header.encode(epoch).equals(in.rewind()) ? header : null;
  }

  /** Returns the number that a header at the offset would have. */
  static int numberAt(ByteBuffer contents, int offset) {
    return contents.getInt(offset + Integer.BYTES);
  }

  private static int checksumOf(ByteReader payload) {
    return Checksums.of(payload.array(), payload.position(), payload.remaining());
  }
}
