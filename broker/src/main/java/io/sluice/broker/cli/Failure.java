package io.sluice.broker.cli;

import io.sluice.broker.storage.StorageException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** A command cannot go on. The message is the one line that the user sees. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  final Exit exit;

  Failure(String message, @Nullable Throwable cause) {
    this(Exit.after(cause), message, cause);
  }

  Failure(Exit exit, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.exit = exit;
  }

  static Failure of(Exit exit, String message) {
    return new Failure(exit, message, null);
  }

  static Failure to(String activity, IOException cause) {
    // Storage's own refusals already say what happened.
    return new Failure(
        cause instanceof StorageException
            ? String.valueOf(cause.getMessage())
            : "Cannot " + activity + ": " + describe(cause),
        cause);
  }

  private static String describe(IOException cause) {
    if (cause instanceof NoSuchFileException missing) {
      return "there is no " + missing.getFile() + ".";
    }
    return cause instanceof AccessDeniedException denied
        ? "access to " + denied.getFile() + " is denied."
        : cause.toString();
  }
}
