package io.sluice.bench;

import java.io.IOException;

/** Data of one shape. */
interface Dataset {
  /** How many of the things that are counted it holds: entries, pending entries or streams. */
  int count();

  /** Adds what must be there first, and is not counted. */
  default void prepare(Server server) throws IOException {}

  void load(Server server) throws IOException;

  /** Reads all of it back, and fails if anything is missing or wrong. */
  void check(Server server);
}
