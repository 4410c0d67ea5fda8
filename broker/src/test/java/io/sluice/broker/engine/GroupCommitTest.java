package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final ManualEngine rig = new ManualEngine();
  private final List<String> replies = new ArrayList<>();

  private void reply(String text) {
    rig.engine.whenDurable(() -> replies.add(text));
  }

  @Test
  void requestsThatKeepArrivingShareTheSyncButCannotPutItOff() {
    rig.loop.polled.add(() -> rig.publish("late"));
    rig.publish("first");

    rig.loop.runTasks();
    rig.loop.polled.clear();
    rig.journal.finishSync();
    assertThat(rig.afterCrash().topics.get(ManualEngine.TOPIC).length()).isEqualTo(5);
  }

  @Test
  void aReplyLeavesOnlyWhenItsSyncHasEnded() {
    rig.publish("a");
    reply("stored");
    rig.loop.runTasks();
    assertThat(replies).isEmpty();

    rig.journal.finishSync();
    assertThat(replies).containsExactly("stored");
  }

  @Test
  void aReadWaitsForTheWritesThatItCouldHaveSeen() {
    rig.publish("a");
    rig.loop.runTasks();
    rig.engine.run(() -> reply("length " + rig.topics.get(TOPIC).length()));
    assertThat(replies).isEmpty();

    rig.journal.finishSync();
    assertThat(replies).containsExactly("length 1");
  }

  @Test
  void aReadOfDurableStateNeedsNoSync() {
    rig.publish("a");
    rig.sync();
    rig.engine.run(() -> reply("read"));
    rig.loop.runTasks();

    assertThat(replies).containsExactly("read");
    assertThat(rig.journal.isWriting()).isFalse();
  }

  @Test
  void whatArrivesDuringASyncSharesTheNext() {
    rig.publish("a");
    reply("a");
    rig.loop.runTasks();
    for (String value : List.of("b", "c", "d")) {
      rig.publish(value);
      reply(value);
      rig.loop.runTasks();
    }

    rig.journal.finishSync();
    assertThat(replies).containsExactly("a");
    rig.sync();
    assertThat(replies).containsExactly("a", "b", "c", "d");
    assertThat(rig.journal.durable).hasSize(2);
  }

  @Test
  void anEmptyPollWritesNothing() {
    var group = rig.join("g");
    rig.fetch(group, "c", 1);
    rig.sync();
    rig.loop.advance(5);

    rig.fetch(group, "c", 1);
    rig.loop.runTasks();
    assertThat(rig.journal.isWriting()).isFalse();
  }

  @Test
  void afterAFailedSyncNothingIsConfirmedOrRun() {
    rig.publish("a");
    reply("a");
    rig.loop.runTasks();
    IOException cause = new IOException("disk");
    rig.journal.failSync(cause);

    rig.publish("b");
    reply("b");
    rig.sync();
    assertThat(rig.failures).containsExactly(cause);
    assertThat(replies).isEmpty();
    assertThat(rig.topics.get(TOPIC).length()).isEqualTo(1);
  }

  @Test
  void aBugHalfwayThroughAnOperationStopsTheEngineAndStoresNoneOfIt() {
    rig.publish("whole");
    Runnable half =
        () -> {
          rig.publish("half");
          throw new IllegalStateException("bug");
        };
    assertThatThrownBy(() -> rig.engine.run(half)).hasMessage("bug");

    rig.sync();
    assertThat(rig.failures).hasSize(1);
    assertThat(rig.journal.durable).isEmpty();
  }

  @Test
  void aBugBeforeAnyChangeCostsOnlyItsOwnRequest() {
    Runnable broken =
        () -> {
          throw new IllegalStateException("bug");
        };
    assertThatThrownBy(() -> rig.engine.run(broken)).hasMessage("bug");

    rig.publish("a");
    reply("a");
    rig.sync();
    assertThat(rig.failures).isEmpty();
    assertThat(replies).containsExactly("a");
  }

  @Test
  void aSlowDiskFirstCongestsAndThenOverloads() {
    String megabyte = "x".repeat(1 << 20);
    for (int i = 0; i < 17; i++) {
      assertThat(rig.engine.isCongested()).isEqualTo(i >= 16);
      rig.publish(megabyte);
      rig.loop.runTasks();
    }
    assertThat(rig.engine.isOverloaded()).isFalse();
    for (int i = 17; i < 64; i++) {
      rig.publish(megabyte);
    }
    assertThat(rig.engine.isOverloaded()).isTrue();

    rig.sync();
    assertThat(rig.engine.isCongested()).isFalse();
  }
}
