package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;

/** Damages a running broker's segments. */
public final class SegmentDamage {
  private SegmentDamage() {}

  /** Changes a byte of the block that holds this text, and returns its file. */
  public static Path toBlockWith(Path dataDir, String text) throws IOException {
    try (Stream<Path> files = Files.list(dataDir.resolve("segments"))) {
      for (Path file : files.toList()) {
        int offset = Files.readString(file, ISO_8859_1).indexOf(text);
        if (offset >= 0) {
          try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(new byte[] {'#'}), offset);
          }
          return file;
        }
      }
    }
    throw new AssertionError("No segment holds " + text);
  }
}
