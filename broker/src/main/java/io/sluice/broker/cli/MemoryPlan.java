package io.sluice.broker.cli;

import org.jspecify.annotations.Nullable;

/**
 * The memory that the broker runs in. A JVM cannot resize itself, so {@code bin/sluice} turns
 * {@code --memory} into flags, and says in two properties what it has planned.
 *
 * @param processMib the bound on the resident size, or null if the launcher did not start this JVM
 */
record MemoryPlan(@Nullable Long processMib, long heapBytes) {
  /** The rest of the heap is for deliveries, buffers and the collector. */
  private static final double DATA_SHARE_OF_HEAP = 0.5;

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

  /** Returns the size of the data at which publishes are refused. */
  long dataLimitBytes() {
    return (long) (heapBytes * DATA_SHARE_OF_HEAP);
  }

  String describe() {
    return "Memory: %s, %d MiB of heap, %d MiB for data"
        .formatted(
            processMib == null ? "no bound on the process" : processMib + " MiB in all",
            heapBytes >> 20,
            dataLimitBytes() >> 20);
  }
}
