package io.sluice.consumer;

/**
 * A message and what a codec made of its value.
 *
 * @param <T> the codec's type
 */
public record Decoded<T>(T value, Message message) {
  /** Leaves out the contents. */
  @Override
  public String toString() {
    return message.toString();
  }
}
