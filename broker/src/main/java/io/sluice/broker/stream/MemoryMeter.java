package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/** Counts the heap bytes of one structure, and adds them to those of the structure that owns it. */
public final class MemoryMeter {
  private @Nullable MemoryMeter owner;
  private long bytes;
  private long reservedBytes;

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

  /** Returns how much more it may come to take through operations that cannot be refused. */
  public long reservedBytes() {
    return reservedBytes;
  }

  void reserve(long change) {
    for (MemoryMeter meter = this; meter != null; meter = meter.owner) {
      meter.reservedBytes += change;
    }
  }

  /** Takes this out of its owner's count for good. */
  void detach() {
    add(-bytes);
    reserve(-reservedBytes);
    owner = null;
  }
}
