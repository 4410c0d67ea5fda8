package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks at and damages the files of a data directory. */
public final class DataFiles {
  private DataFiles() {}

  /** Returns the files that hold data, in the order of their names. */
  public static List<Path> list(Path directory) throws IOException {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile)
          .filter(file -> !file.endsWith("lock") && !file.endsWith("ballast"))
          .sorted()
          .toList();
    }
  }

  static Map<Path, ByteBuffer> read(Path directory) throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path file : list(directory)) {
      contents.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
    }
    return contents;
  }

  static void copy(Path from, Path to) throws IOException {
    for (Path file : list(from)) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  public static void flip(Path file, int offset, int bit) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[offset] ^= (byte) (1 << bit);
    Files.write(file, bytes);
  }

  /** Flips a bit where a text is stored, and returns the file. */
  static Path flipIn(Path directory, String text) throws IOException {
    for (Path file : list(directory)) {
      int offset = Files.readString(file, ISO_8859_1).indexOf(text);
      if (offset >= 0) {
        flip(file, offset, 0);
        return file;
      }
    }
    throw new AssertionError(text + " is in no file");
  }

  static void setFormatVersion(Path file, int version) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(8, version);
    Files.write(file, bytes.putInt(28, Checksums.of(bytes.array(), 0, 28)).array());
  }
}
