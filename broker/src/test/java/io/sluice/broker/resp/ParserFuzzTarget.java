package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.IntSupplier;

/**
 * What {@code bin/fuzz parser} runs. A case is four piece sizes and four paces, each used in
 * rotation, and then the parser's input.
 */
public final class ParserFuzzTarget {
  private static final int CHOICES = 4;
  private static final int HEADER_BYTES = 2 * CHOICES;

  private ParserFuzzTarget() {}

  /** Writes the first cases into a directory. */
  public static void main(String[] args) throws IOException {
    Random random = new Random(1);
    RandomInput draw = new RandomInput(random);
    for (int i = 0; i < 64; i++) {
      byte[] header = new byte[HEADER_BYTES];
      random.nextBytes(header);
      String input = i % 2 == 0 ? draw.valid().input() : draw.damaged();
      Files.writeString(
          Path.of(args[0], "seed-" + i), new String(header, ISO_8859_1) + input, ISO_8859_1);
    }
  }

  public static void fuzzerTestOneInput(byte[] data) {
    if (data.length < HEADER_BYTES) {
      return;
    }
    String input = new String(data, HEADER_BYTES, data.length - HEADER_BYTES, ISO_8859_1);
    IntSupplier sizes = inRotation(data, 0);
    IntSupplier paces = inRotation(data, CHOICES);
    Parsed whole = Parsed.whole(input);
    Parsed split =
        Parsed.inPieces(
            input, () -> 1 + sizes.getAsInt(), () -> Parsed.UNTOUCHED + paces.getAsInt() % 8);
    if (!split.equals(whole)) {
      throw new AssertionError("In pieces " + split + ", but whole " + whole);
    }
  }

  private static IntSupplier inRotation(byte[] data, int offset) {
    int[] used = {0};
    return () -> data[offset + used[0]++ % CHOICES] & 0xFF;
  }
}
