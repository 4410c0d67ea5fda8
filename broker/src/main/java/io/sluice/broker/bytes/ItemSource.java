package io.sluice.broker.bytes;

/** Gives back what an {@link ItemSink} took. */
@FunctionalInterface
public interface ItemSource {
  /** Returns a reader that stands at the next item, and is void after the next call. */
  ByteReader next();
}
