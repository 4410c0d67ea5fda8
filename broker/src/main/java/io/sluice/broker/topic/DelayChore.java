package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Timetable;
import java.util.Objects;

/** Moves delayed messages into their topic. */
public record DelayChore(Topics topics, Stream delayed) implements Chore {
  @Override
  public long nextStepMs() {
    return timetable().nextStepMs();
  }

  @Override
  public void step(long nowMs) {
    Name topic = timetable().mark().topic();

    timetable().step(nowMs, batch -> topics.move(topic, batch, nowMs));
  }

  private Timetable timetable() {
    return Objects.requireNonNull(delayed.timetable());
  }
}
