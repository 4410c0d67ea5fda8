package io.sluice.broker.storage;

import java.io.IOException;
import java.nio.file.Path;

/** A sync has failed. It may have dropped the data, so that another try would falsely succeed. */
final class SyncFailure extends IOException {
  private static final long serialVersionUID = 1;

  SyncFailure(Path path, IOException cause) {
    super("Cannot sync " + path + ": " + cause.getMessage(), cause);
  }
}
