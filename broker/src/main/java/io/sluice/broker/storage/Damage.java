package io.sluice.broker.storage;

import java.nio.file.Path;

/** A place where stored data is not as it was written. */
public record Damage(Path file, long offset, String problem) {
  @Override
  public String toString() {
    return file + " is damaged at offset " + offset + ": " + problem;
  }
}
