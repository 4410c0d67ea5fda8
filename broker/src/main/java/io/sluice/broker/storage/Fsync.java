package io.sluice.broker.storage;

/** When the journal is synced. */
public enum Fsync {
  /** Before each reply. */
  ALWAYS,
  /** Once a second. A reply waits only for the operating system to have the frame. */
  EVERYSEC
}
