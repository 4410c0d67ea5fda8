package io.sluice.broker.storage;

import java.util.zip.CRC32C;

/** The checksum that all stored data uses. */
final class Checksums {
  private Checksums() {}

  static int of(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
