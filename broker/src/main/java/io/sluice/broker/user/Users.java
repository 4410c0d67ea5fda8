package io.sluice.broker.user;

import io.sluice.broker.stream.MemoryMeter;
import java.util.Collections;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The broker's users. While there are none, nobody logs in. */
public final class Users {
  private final UserEffects effects;
  private final MemoryMeter memory;
  private final NavigableMap<String, User> byName = new TreeMap<>();

  public Users(UserEffects effects, MemoryMeter memory) {
    this.effects = effects;
    this.memory = memory;
  }

  public boolean isEmpty() {
    return byName.isEmpty();
  }

  public @Nullable User get(String name) {
    return byName.get(name);
  }

  /** Returns a live view, by name. */
  public NavigableMap<String, User> all() {
    return Collections.unmodifiableNavigableMap(byName);
  }

  public void put(User user) {
    effects.userPut(user);
    restore(user);
  }

  /** Reports no effect. */
  public void restore(User user) {
    User old = byName.put(user.name(), user);
    memory.add(user.memoryBytes() - (old == null ? 0 : old.memoryBytes()));
  }

  public void remove(String name) {
    User old = get(name);
    if (old != null) {
      effects.userRemoved(name);
      byName.remove(name);
      memory.add(-old.memoryBytes());
    }
  }
}
