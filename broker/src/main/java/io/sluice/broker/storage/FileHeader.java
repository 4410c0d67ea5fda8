package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * The start of a journal file.
 *
 * @param epoch a random number in the checksum of each of the file's frames, so that neither a
 *     frame from elsewhere nor a message that imitates one can pass as its own
 * @param firstSequence the number of its first frame
 */
record FileHeader(long epoch, long firstSequence) {
  static final int BYTES = 32;

  private static final byte[] MAGIC = "SLUICE-J".getBytes(US_ASCII);
  private static final int VERSION = 1;
  private static final int CHECKED_BYTES = BYTES - Integer.BYTES;

  ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(BYTES);
    out.put(MAGIC).putInt(VERSION).putLong(epoch).putLong(firstSequence);
    return out.putInt(Checksums.of(out.array(), 0, CHECKED_BYTES)).flip();
  }

  static FileHeader decode(ByteBuffer contents, Path file) throws StorageException {
    byte[] bytes = new byte[BYTES];
    contents.get(0, bytes, 0, Math.min(BYTES, contents.limit()));
    ByteBuffer header = ByteBuffer.wrap(bytes);
    if (!Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      throw StorageException.damaged(file, 0, "it does not begin as a journal file does");
    }
    if (header.getInt(CHECKED_BYTES) != Checksums.of(bytes, 0, CHECKED_BYTES)) {
      throw StorageException.damaged(file, 0, "its header fails its checksum");
    }
    int version = header.position(MAGIC.length).getInt();
    if (version != VERSION) {
      throw new StorageException(
          "%s has format version %d, and this broker reads version %d. Use a newer broker."
              .formatted(file, version, VERSION));
    }
    return new FileHeader(header.getLong(), header.getLong());
  }
}
