package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Databases;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.StreamKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Tells clients whether keys have changed since they looked, for WATCH. As in Redis, a key changes
 * with its entries and its expiry, not with its groups. Confined to the loop.
 */
public final class Watches {
  private final Map<StreamKey, Set<Watch>> byKey = new HashMap<>();

  Watches() {}

  public Watch open() {
    return new Watch();
  }

  public int watchedKeys() {
    return byKey.size();
  }

  void keyChanged(int database, Name key) {
    if (!byKey.isEmpty()) {
      // A watch needs to hear only once, so later changes to a busy key cost nothing.
      Set<Watch> watches = byKey.remove(new StreamKey(database, key));
      if (watches != null) {
        watches.forEach(watch -> watch.broken = true);
      }
    }
  }

  /** The keys that one client watches. */
  public final class Watch {
    private static final int KEY_BYTES = 400;

    private final Set<StreamKey> keys = new HashSet<>();
    private long memoryBytes;
    private boolean broken;

    private Watch() {}

    public void add(Keyspace keyspace, Name name) {
      // Looking deletes a key that expired earlier, which must not count as a change later.
      keyspace.get(name);
      StreamKey key = new StreamKey(keyspace.database(), name);
      if (keys.add(key)) {
        byKey.computeIfAbsent(key, ignored -> new HashSet<>(2)).add(this);
        memoryBytes += KEY_BYTES + name.length();
      }
    }

    /** Tells whether any of the keys has changed or expired. */
    public boolean isBroken(Databases databases) {
      keys.forEach(key -> databases.get(key.database()).get(key.name()));
      return broken;
    }

    public int size() {
      return keys.size();
    }

    public long memoryBytes() {
      return memoryBytes;
    }

    public void close() {
      for (StreamKey key : keys) {
        byKey.computeIfPresent(
            key, (same, watches) -> watches.remove(this) && watches.isEmpty() ? null : watches);
      }
    }
  }
}
