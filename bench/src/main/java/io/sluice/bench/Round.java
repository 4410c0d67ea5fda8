package io.sluice.bench;

/** A prepared, fixed amount of work in a client JVM. */
interface Round {
  /** Does the work. Only this call is timed. */
  void run() throws Exception;

  /** Deletes the round's data from the server, and throws if the outcome was wrong. */
  void finish() throws Exception;
}
