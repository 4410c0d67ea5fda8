package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A password that is kept in a file, and so out of the process list and the shell's history. */
final class PasswordFile {
  /** Room for the longest password, a byte-order mark and some empty lines. */
  private static final int MAX_BYTES = 4 * Limits.MAX_PASSWORD_BYTES;

  private PasswordFile() {}

  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (IOException e) {
      throw Failure.to("read the password file " + file, e);
    }
  }

  /** Returns the only line, without a byte-order mark. No error quotes it. */
  static String read(InputStream in, String source) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw new IllegalArgumentException(source + " is too long to be a password.");
    }
    String text = new String(bytes, UTF_8);
    if (text.contains("\uFFFD") || text.contains("\0")) {
      throw new IllegalArgumentException(
          source + " is not UTF-8 text. If it is UTF-16, save it again as UTF-8.");
    }
    List<String> lines =
        text.replaceFirst("^\uFEFF", "").lines().filter(line -> !line.isBlank()).toList();
    if (lines.size() != 1) {
      throw new IllegalArgumentException(
          "%s must have one line, the password, and has %d.".formatted(source, lines.size()));
    }
    if (!lines.get(0).equals(lines.get(0).strip())) {
      throw new IllegalArgumentException(
          source + " has space before or after the password. Remove it.");
    }
    return lines.get(0);
  }
}
