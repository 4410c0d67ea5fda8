package io.sluice.broker.importing;

import org.jspecify.annotations.Nullable;

/** The whole import cannot go on. The message is for the user, and holds no secret. */
public final class ImportFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  ImportFailure(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
