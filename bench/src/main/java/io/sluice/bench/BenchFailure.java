package io.sluice.bench;

/** Ends the run. The message is written for the user, who sees it without a stack trace. */
final class BenchFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  BenchFailure(String message) {
    super(message);
  }

  BenchFailure(String message, Throwable cause) {
    super(message, cause);
  }

  static String describe(Throwable failure) {
    return failure instanceof BenchFailure
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
