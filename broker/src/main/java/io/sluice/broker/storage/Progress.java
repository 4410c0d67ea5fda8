package io.sluice.broker.storage;

/** Hears how far long work has come. */
@FunctionalInterface
public interface Progress {
  void update(String activity, long doneBytes, long totalBytes);
}
