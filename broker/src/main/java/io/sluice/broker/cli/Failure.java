package io.sluice.broker.cli;

import org.jspecify.annotations.Nullable;

/** A command cannot go on. The message is the one line that the user sees. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  Failure(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
