package io.sluice.broker.keyspace;

import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.MemoryMeter;
import io.sluice.broker.stream.NodeLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The numbered keyspaces, and what they share: memory, blocks, the size of nodes, and the time. */
public final class Databases {
  private final List<Keyspace> keyspaces = new ArrayList<>();
  private final MemoryMeter memory = new MemoryMeter();
  private final BlockStore blocks;
  private NodeLimits nodeLimits = NodeLimits.DEFAULT;
  private long nowMs = Long.MIN_VALUE;
  private long expiredKeys;

  public Databases(int count, KeyspaceEffects effects, BlockStore blocks) {
    this.blocks = blocks;
    for (int database = 0; database < count; database++) {
      keyspaces.add(new Keyspace(this, database, effects));
    }
  }

  public Keyspace get(int database) {
    return keyspaces.get(database);
  }

  public List<Keyspace> all() {
    return Collections.unmodifiableList(keyspaces);
  }

  /** Returns the count of the memory that all streams take. */
  public MemoryMeter memory() {
    return memory;
  }

  public NodeLimits nodeLimits() {
    return nodeLimits;
  }

  /** Applies to entries added from now on. It is a setting, not data, and has no effect record. */
  public void setNodeLimits(NodeLimits limits) {
    nodeLimits = limits;
  }

  /** Sets the time by which keys expire. Replay never does, so there only its records delete. */
  public void setTime(long newNowMs) {
    nowMs = newNowMs;
  }

  /** Deletes up to {@code limit} expired streams in each, and returns the next expiry time. */
  public long deleteExpired(int limit) {
    long nextMs = Long.MAX_VALUE;
    for (Keyspace keyspace : keyspaces) {
      nextMs = Math.min(nextMs, keyspace.deleteExpired(limit));
    }
    return nextMs;
  }

  /** Counts the keys that have expired since the broker started. */
  public long expiredKeys() {
    return expiredKeys;
  }

  BlockStore blocks() {
    return blocks;
  }

  long nowMs() {
    return nowMs;
  }

  void countExpiry() {
    expiredKeys++;
  }
}
