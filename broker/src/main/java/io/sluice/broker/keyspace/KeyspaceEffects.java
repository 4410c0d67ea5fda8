package io.sluice.broker.keyspace;

import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamEffects;

/** Hears of every change to the keyspace and to the streams in it. */
public interface KeyspaceEffects extends StreamEffects {
  /** From {@link Keyspace#getOrCreate}. */
  void streamCreated(Stream stream);

  /** From {@link Keyspace#delete}. */
  void streamDeleted(Stream stream);
}
