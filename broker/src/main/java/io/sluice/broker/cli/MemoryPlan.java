package io.sluice.broker.cli;

import org.jspecify.annotations.Nullable;

/**
 * The memory that the broker runs in. A JVM cannot resize itself, so {@code bin/sluice} turns
 * {@code --memory} into flags, and says in two properties what it has planned.
 *
 * @param processMib the bound on the resident size, or null if the launcher did not start this JVM
 */
record MemoryPlan(@Nullable Long processMib, long heapBytes) {
  /** What connections and their buffers may take however small the heap is. */
  private static final long FIXED_HEAP_BYTES = 112L << 20;

  /** Returns this JVM's plan, having checked that it keeps to the option, if that was given. */
  static MemoryPlan ofThisJvm(@Nullable String memoryOption) {
    MemoryPlan plan =
        new MemoryPlan(Long.getLong("sluice.memory.mib"), Runtime.getRuntime().maxMemory());
    long heapMib = plan.heapBytes >> 20;
    if (plan.processMib == null && memoryOption != null) {
      throw new IllegalArgumentException(
          ("--memory %s cannot be kept: this JVM has its own flags, with a heap of %d MiB."
                  + " Start the broker with bin/sluice, or leave out --memory and SLUICE_MEMORY.")
              .formatted(memoryOption, heapMib));
    }
    if (heapMib > Long.getLong("sluice.heap.mib", heapMib)) {
      throw new IllegalArgumentException(
          ("A JVM flag sets a heap of %d MiB, which is too large for %d MiB of memory."
                  + " Leave out the flag, and give the size with --memory.")
              .formatted(heapMib, plan.processMib));
    }
    return plan;
  }

  /**
   * Returns the size of the data at which publishes are refused. As much again is for deliveries,
   * the block cache, and the buffers that grow with it.
   */
  long dataLimitBytes() {
    return Math.max((heapBytes - FIXED_HEAP_BYTES) / 2, heapBytes / 4);
  }

  String describe() {
    return "Memory: %s, %d MiB of heap, %d MiB for data"
        .formatted(
            processMib == null ? "no bound on the process" : processMib + " MiB in all",
            heapBytes >> 20,
            dataLimitBytes() >> 20);
  }
}
