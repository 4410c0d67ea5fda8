package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** Counts the heap bytes of one structure, and adds them to those of the structure that owns it. */
public final class MemoryMeter {
  private final @Nullable MemoryMeter owner;
  private long bytes;

  public MemoryMeter() {
    this.owner = null;
  }

  MemoryMeter(MemoryMeter owner) {
    this.owner = owner;
  }

  public long bytes() {
    return bytes;
  }

  public void add(long change) {
    for (MemoryMeter meter = this; meter != null; meter = meter.owner) {
      meter.bytes += change;
    }
  }

  void releaseAll() {
    add(-bytes);
  }
}
