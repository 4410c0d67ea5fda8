package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;

/**
 * What {@code bin/fuzz thaw} runs. A case is one byte that picks the operations to try, and then
 * the bytes to thaw.
 */
public final class ThawFuzzTarget {
  private ThawFuzzTarget() {}

  /** Writes the first cases into a directory. */
  public static void main(String[] args) throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 32; i++) {
      ByteWriter seed = new ByteWriter(0);
      seed.writeByte(i);
      seed.writeBytes(
          switch (i) {
            case 0 -> Examples.streamOf(0).freeze();
            case 1 -> FrozenSamples.withPagesOfPendingEntries();
            default -> FrozenSamples.draw(random);
          });
      Files.write(Path.of(args[0], "seed-" + i), seed.toByteArray());
    }
  }

  public static void fuzzerTestOneInput(byte[] data) {
    if (data.length > 0) {
      ThawTrial.thawsAndWorks(
          Arrays.copyOfRange(data, 1, data.length), new Random(data[0] * 0x9E3779B97F4A7C15L));
    }
  }
}
