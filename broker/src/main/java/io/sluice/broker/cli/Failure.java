package io.sluice.broker.cli;

import io.sluice.broker.storage.StorageException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A command cannot go on. The message is the one line that the user sees. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  Failure(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Storage's own refusals already say what happened. */
  static Failure to(String activity, IOException cause) {
    return new Failure(
        cause instanceof StorageException
            ? String.valueOf(cause.getMessage())
            : "Cannot " + activity + ": " + cause,
        cause);
  }
}
