package io.sluice.broker.importing;

/** One stream cannot be copied. The others still can. */
final class StreamFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  StreamFailure(String message) {
    super(message);
  }
}
