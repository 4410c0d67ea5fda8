package io.sluice.broker.keyspace;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.MemoryMeter;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A database's topics that have several partitions. Any other key is a topic by itself. */
public final class Layouts {
  private static final int MAX_DIGITS = 4;

  /** Where a key stands in its topic. */
  public record Place(Name topic, int partition) {}

  private final int database;
  private final KeyspaceEffects effects;
  private final MemoryMeter memory;
  private final NavigableMap<Name, Layout> byTopic = new TreeMap<>();

  Layouts(int database, KeyspaceEffects effects, MemoryMeter memory) {
    this.database = database;
    this.effects = effects;
    this.memory = memory;
  }

  public @Nullable Layout get(Name topic) {
    return byTopic.get(topic);
  }

  /** Returns a live view, by topic. */
  public NavigableMap<Name, Layout> all() {
    return Collections.unmodifiableNavigableMap(byTopic);
  }

  public Place placeOf(Name key) {
    byte[] bytes = byTopic.isEmpty() ? new byte[0] : key.toByteArray();
    int partition = 0;
    for (int digits = 1, unit = 1;
        digits <= MAX_DIGITS && digits < bytes.length;
        digits++, unit *= 10) {
      int colon = bytes.length - digits - 1;
      partition += unit * (bytes[colon + 1] - '0');
      Layout layout = bytes[colon] == ':' ? get(Name.copyOf(bytes, 0, colon)) : null;
      if (layout != null
          && partition >= 0
          && partition < layout.partitions()
          && Layout.keyOf(layout.topic(), partition).equals(key)) {
        return new Place(layout.topic(), partition);
      }
    }
    return new Place(key, 0);
  }

  public void put(Layout layout) {
    effects.layoutPut(database, layout);
    restore(layout);
  }

  /** Reports no effect. */
  public void restore(Layout layout) {
    Layout old = byTopic.put(layout.topic(), layout);
    memory.add(layout.memoryBytes() - (old == null ? 0 : old.memoryBytes()));
  }

  public void remove(Name topic) {
    Layout old = get(topic);
    if (old != null) {
      effects.layoutRemoved(database, topic);
      byTopic.remove(topic);
      memory.add(-old.memoryBytes());
    }
  }

  void clear() {
    byTopic.values().forEach(layout -> memory.add(-layout.memoryBytes()));
    byTopic.clear();
  }
}
