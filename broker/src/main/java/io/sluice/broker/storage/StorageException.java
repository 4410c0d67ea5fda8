package io.sluice.broker.storage;

import java.io.IOException;
import java.nio.file.Path;

/** The data directory cannot be used. The message is one line, written for the operator. */
public final class StorageException extends IOException {
  private static final long serialVersionUID = 1;

  StorageException(String message) {
    super(message);
  }

  static StorageException damaged(Path file, long offset, String problem) {
    return new StorageException(
        "%s is damaged at offset %d: %s. Restore a backup, or see 'sluice check --help'."
            .formatted(file, offset, problem));
  }
}
