package io.sluice.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.ManualJournal;
import io.sluice.broker.testing.StateText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Every frame that the engine has handed to storage and that may have survived. Replaying them with
 * no disk, block or checkpoint says what the state should be.
 */
final class FrameLog {
  private final Setup setup;
  private final List<byte[]> frames = new ArrayList<>();
  private Engine replica;
  private int replayed;

  FrameLog(Setup setup) {
    this.setup = setup;
    rewind();
  }

  int size() {
    return frames.size();
  }

  void add(ByteReader frame) {
    int start = frame.position();
    frames.add(Arrays.copyOfRange(frame.array(), start, start + frame.remaining()));
  }

  String stateAfter(int count) {
    if (count < replayed) {
      rewind();
    }
    for (; replayed < count; replayed++) {
      replica.replay(new ByteReader(frames.get(replayed), 0, frames.get(replayed).length));
    }
    return StateText.of(replica);
  }

  /** Drops the frames that a crash has taken. At least {@code floor} must be left. */
  void cutTo(String recovered, int floor) {
    assertThat(frames.size())
        .as("Frames written, beside the last confirmed")
        .isGreaterThanOrEqualTo(floor);
    for (int count = floor; count <= frames.size(); count++) {
      if (stateAfter(count).equals(recovered)) {
        frames.subList(count, frames.size()).clear();
        return;
      }
    }
    requireSame(
        "The recovered state is none from the last confirmed on", recovered, stateAfter(floor));
  }

  /** Names only the first line that differs, since a state runs to pages. */
  static void requireSame(String problem, String actual, String expected) {
    int at = Arrays.mismatch(actual.toCharArray(), expected.toCharArray());
    if (at >= 0) {
      throw new AssertionError(
          "%s: '%s' where '%s' should be"
              .formatted(problem, around(actual, at), around(expected, at)));
    }
  }

  private static String around(String text, int at) {
    return text.substring(Math.max(0, at - 80), Math.min(text.length(), at + 60))
        .replace('\n', '|');
  }

  private void rewind() {
    replica =
        new Engine(new Scheduler(new Random(0), 0), new ManualJournal(), 1 << 30, failure -> {});
    replica.databases().setNodeLimits(setup.nodes());
    replayed = 0;
  }
}
