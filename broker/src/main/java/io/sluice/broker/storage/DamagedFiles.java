package io.sluice.broker.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds what can still be read of a damaged file. */
final class DamagedFiles {
  /** A valid frame header, and where it is. */
  record Found(long offset, FrameHeader header) {
    long end() {
      return offset + FrameHeader.BYTES + Math.max(0, header.payloadBytes());
    }

    /** Returns the frame's whole number, given one that is not far below it. */
    long numberFrom(long lower) {
      return lower + Integer.toUnsignedLong(header.number() - (int) lower);
    }
  }

  @FunctionalInterface
  private interface Plausible {
    boolean test(long offset, int number);
  }

  private DamagedFiles() {}

  /** Returns the header that is one bit away from a damaged one, if there is such a header. */
  static Optional<FileHeader> repairHeader(FileWindow in, FileHeader.Kind kind, Path file)
      throws IOException {
    byte[] bytes = headerBytes(in);
    for (int bit = 0; bit < bytes.length * Byte.SIZE; bit++) {
      byte[] changed = bytes.clone();
      changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        return Optional.of(FileHeader.decode(ByteBuffer.wrap(changed), kind, file));
      } catch (StorageException e) {
        e.damageOrThrow();
      }
    }
    return Optional.empty();
  }

  /** Takes a damaged header's numbers as they are. If its epoch is wrong, no frame will pass. */
  static FileHeader guessHeader(FileWindow in, FileHeader.Kind kind) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(headerBytes(in));
    bytes.position(FileHeader.BYTES - Integer.BYTES - 2 * Long.BYTES);
    return new FileHeader(kind, bytes.getLong(), bytes.getLong());
  }

  private static byte[] headerBytes(FileWindow in) throws IOException {
    ByteBuffer contents = in.read(0, FileHeader.BYTES);
    byte[] bytes = new byte[FileHeader.BYTES];
    contents.get(bytes, 0, contents.remaining());
    return bytes;
  }

  /** Returns the next header of a journal or a checkpoint whose number is at least this. */
  static @Nullable Found nextFrame(FileWindow in, long epoch, long from, long leastNumber)
      throws IOException {
    long mostFrames = in.size() / FrameHeader.BYTES;
    return next(
        in,
        epoch,
        from,
        (offset, number) -> Integer.toUnsignedLong(number - (int) leastNumber) <= mostFrames);
  }

  /** Returns the next header of a segment. */
  static @Nullable Found nextBlock(FileWindow in, long segmentId, long from) throws IOException {
    return next(in, segmentId, from, (offset, number) -> number == offset);
  }

  private static @Nullable Found next(FileWindow in, long epoch, long from, Plausible plausible)
      throws IOException {
    for (long at = from; at + FrameHeader.BYTES <= in.size(); at += DiskFile.PAGE_BYTES) {
      ByteBuffer page = in.read(at, DiskFile.PAGE_BYTES + FrameHeader.BYTES - 1);
      for (int i = 0; i + FrameHeader.BYTES <= page.limit(); i++) {
        FrameHeader header =
            plausible.test(at + i, FrameHeader.numberAt(page, i))
                ? FrameHeader.at(page, i, epoch)
                : null;
        if (header != null) {
          return new Found(at + i, header);
        }
      }
    }
    return null;
  }
}
