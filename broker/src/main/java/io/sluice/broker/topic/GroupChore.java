package io.sluice.broker.topic;

import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.stream.Group;

/** Keeps a group to its deadlines, and moves its dead letters. */
public record GroupChore(Topics topics, Group group) implements Chore {
  @Override
  public long nextStepMs() {
    return Upkeep.nextStepMs(group);
  }

  @Override
  public void step(long nowMs) {
    Upkeep.step(group, nowMs);
    DeadLetters.moveSome(topics, group, nowMs);
  }
}
