package io.sluice.broker.keyspace;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamEffects;

/** Hears of every change to the keyspace and to the streams in it. */
public interface KeyspaceEffects extends StreamEffects {
  /** From {@link Keyspace#getOrCreate}. */
  void streamCreated(Stream stream);

  /** From {@link Keyspace#delete}, and for a stream that expires or is replaced. */
  void streamDeleted(Stream stream);

  /** From {@link Keyspace#rename}, while the stream still has its old key. */
  void streamRenamed(Stream stream, Name newKey);

  /** From {@link Keyspace#copy}. */
  void streamCopied(Stream source, Stream copy);

  /** From {@link Keyspace#setExpiry}. */
  void expirySet(Stream stream, long expiresAtMs);

  /** From {@link Keyspace#clear}, while the streams are still there. */
  void databaseCleared(Keyspace keyspace);

  /** From {@link Layouts#put}. */
  void layoutPut(int database, Layout layout);

  /** From {@link Layouts#remove}. */
  void layoutRemoved(int database, Name topic);
}
