package io.sluice.broker.bytes;

/** Stored bytes are not in the form that their reader expects. */
public final class MalformedBytes extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedBytes(String problem) {
    super(problem);
  }

  public static void require(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedBytes(problem);
    }
  }
}
