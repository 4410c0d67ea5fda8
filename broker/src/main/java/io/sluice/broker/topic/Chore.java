package io.sluice.broker.topic;

/** Work that falls due with time, and is done in bounded steps. */
public interface Chore {
  /** Returns when there is next something to do, perhaps too early, or {@link Long#MAX_VALUE}. */
  long nextStepMs();

  /** It may be refused, or put off for a block, and can then be run again. */
  void step(long nowMs);
}
