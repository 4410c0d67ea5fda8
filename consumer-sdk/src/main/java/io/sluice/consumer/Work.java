package io.sluice.consumer;

/** Takes a run through one kind of handler, on a handler's thread. */
@FunctionalInterface
interface Work {
  /** Finishes the run, now or later. If it throws, the caller nacks what was running. */
  void perform(Run run, Lineup lineup) throws Exception;
}
