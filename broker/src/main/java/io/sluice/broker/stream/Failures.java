package io.sluice.broker.stream;

import io.sluice.broker.bytes.Name;

/**
 * How a pending entry's attempts have gone so far.
 *
 * @param error why the last one failed. It is kept only until the next begins
 */
public record Failures(int count, Name error) {
  public static final Failures NONE = new Failures(0, Name.EMPTY);

  private static final int OBJECT_BYTES = 24;
  private static final int ERROR_BYTES = 48;

  public Failures plusOne(Name newError) {
    return new Failures(count == Integer.MAX_VALUE ? count : count + 1, newError);
  }

  public Failures withoutError() {
    return error.length() == 0 ? this : new Failures(count, Name.EMPTY);
  }

  int memoryBytes() {
    return count == 0 ? 0 : OBJECT_BYTES + (error.length() == 0 ? 0 : ERROR_BYTES + error.length());
  }
}
