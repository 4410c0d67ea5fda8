package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * The start of a stored file.
 *
 * @param epoch a random number in the checksum of each of the file's frames, so that neither a
 *     frame from elsewhere nor a message that imitates one can pass as its own
 * @param firstSequence the number of a journal file's first frame, or of the first frame that comes
 *     after a checkpoint
 */
record FileHeader(Kind kind, long epoch, long firstSequence) {
  static final int BYTES = 32;
  private static final int VERSION = 1;
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  enum Kind {
    JOURNAL,
    CHECKPOINT,
    SEGMENT;

    private byte[] magic() {
      return ("SLUICE-" + name().charAt(0)).getBytes(US_ASCII);
    }
  }

  ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(BYTES);
    out.put(kind.magic()).putInt(VERSION).putLong(epoch).putLong(firstSequence);
    return out.putInt(Checksums.of(out.array(), 0, CHECKED_BYTES)).flip();
  }

  static FileHeader read(FileWindow in, Kind kind, Path file) throws IOException {
    return decode(in.read(0, BYTES), kind, file);
  }

  /** Reads nothing of the file but its header. */
  static void check(Path file, Kind kind) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      decode(ByteBuffer.wrap(in.readNBytes(BYTES)), kind, file);
    }
  }

  static FileHeader decode(ByteBuffer contents, Kind kind, Path file) throws StorageException {
    byte[] bytes = new byte[BYTES];
    contents.get(0, bytes, 0, contents.limit());
    ByteBuffer header = ByteBuffer.wrap(bytes);
    byte[] magic = kind.magic();
    if (!Arrays.equals(bytes, 0, magic.length, magic, 0, magic.length)) {
      throw StorageException.damaged(
          file, 0, "it does not begin as a " + kind.name().toLowerCase(Locale.ROOT) + " file does");
    }
    if (header.getInt(CHECKED_BYTES) != Checksums.of(bytes, 0, CHECKED_BYTES)) {
      throw StorageException.damaged(file, 0, "its header fails its checksum");
    }
    int version = header.position(magic.length).getInt();
    if (version != VERSION) {
      throw new StorageException(
          "%s has format version %d, and this broker reads version %d. Use a newer broker."
              .formatted(file, version, VERSION));
    }
    return new FileHeader(kind, header.getLong(), header.getLong());
  }
}
