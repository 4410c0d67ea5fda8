package io.sluice.broker.keyspace;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Stream;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every stream, by key. */
public final class Keyspace {
  private final KeyspaceEffects effects;
  private final MemoryMeter memory = new MemoryMeter();

  // Operations look keys up by hash; listings resume from a key, which needs the order.
  private final Map<Name, Stream> byKey = new HashMap<>();
  private final NavigableMap<Name, Stream> inOrder = new TreeMap<>();

  public Keyspace(KeyspaceEffects effects) {
    this.effects = effects;
  }

  public @Nullable Stream get(Name key) {
    return byKey.get(key);
  }

  /** Returns the group, or null if it or its stream is missing. */
  public @Nullable Group group(Name key, Name name) {
    Stream stream = byKey.get(key);
    return stream == null ? null : stream.group(name);
  }

  public Stream getOrCreate(Name key) {
    Stream stream = byKey.get(key);
    if (stream == null) {
      stream = new Stream(key, effects, memory);
      effects.streamCreated(stream);
      byKey.put(key, stream);
      inOrder.put(key, stream);
    }
    return stream;
  }

  /** Deletes a stream with its groups, and tells whether there was one. */
  public boolean delete(Name key) {
    Stream stream = byKey.remove(key);
    if (stream == null) {
      return false;
    }
    effects.streamDeleted(stream);
    inOrder.remove(key);
    stream.discard();
    return true;
  }

  /** Returns a live view of the streams, by key. */
  public NavigableMap<Name, Stream> streams() {
    return Collections.unmodifiableNavigableMap(inOrder);
  }

  public NodeLimits nodeLimits() {
    return NodeLimits.DEFAULT;
  }

  /** Returns the count of the memory that all streams take. */
  public MemoryMeter memory() {
    return memory;
  }
}
