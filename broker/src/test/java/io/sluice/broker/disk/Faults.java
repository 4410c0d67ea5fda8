package io.sluice.broker.disk;

import java.nio.file.Path;
import java.util.function.Predicate;

/** Counts operations and syncs, and says which of them go wrong. */
final class Faults {
  Predicate<Path> ignoredSyncs = path -> false;
  boolean refusesDirect;

  private long operations;
  private long syncs;
  private long crashingOperation;
  private long failingSync;
  private boolean crashed;
  private boolean failedSync;

  /** Keeps what describes the hardware, and drops what was scheduled. */
  Faults afterRestart() {
    Faults next = new Faults();
    next.ignoredSyncs = ignoredSyncs;
    next.refusesDirect = refusesDirect;
    return next;
  }

  void crashAfter(int count) {
    crashingOperation = operations + positive(count);
  }

  void failSyncAfter(int count) {
    failingSync = syncs + positive(count);
  }

  void checkRunning() {
    if (crashed) {
      throw new SimulatedDisk.Crash(operations);
    }
  }

  /** Counts an operation that a crash prevents altogether. */
  void beginOperation() {
    nextOperationCrashes();
    checkRunning();
  }

  /** Counts an operation. The caller does part of it, then calls {@link #checkRunning}. */
  boolean nextOperationCrashes() {
    checkRunning();
    crashed = ++operations == crashingOperation;
    return crashed;
  }

  boolean nextSyncFails() {
    boolean fails = ++syncs == failingSync;
    failedSync |= fails;
    return fails;
  }

  long operations() {
    return operations;
  }

  boolean hasCrashed() {
    return crashed;
  }

  boolean hasFailedSync() {
    return failedSync;
  }

  private static int positive(int count) {
    if (count < 1) {
      throw new IllegalArgumentException("The count is " + count + ", but the next one is 1.");
    }
    return count;
  }
}
