package io.sluice.broker.engine;

import static io.sluice.broker.engine.ManualEngine.ACK_DEADLINE_MS;
import static io.sluice.broker.engine.ManualEngine.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockedReadersTest {
  private final ManualEngine rig = new ManualEngine();
  private final Group group = rig.join("g");
  private final List<String> woken = new ArrayList<>();

  private Wait block(String name, Group on, boolean takesRetries) {
    BlockedReader reader =
        () ->
            woken.add(
                name + ":" + (on.isDiscarded() ? "gone" : rig.fetch(on, name, 1).get(0).value()));
    Interest interest =
        takesRetries ? new Interest.NewOrDue(on, Name.of("c")) : new Interest.New(on, Name.of("c"));
    return rig.call(() -> rig.engine.blockedReaders().block(reader, List.of(interest)));
  }

  @Test
  void readersAreServedInTheOrderInWhichTheyCame() {
    List.of("a", "b", "c").forEach(name -> block(name, group, true));

    rig.publish("1", "2");
    assertThat(woken).containsExactly("a:1", "b:2");
    rig.publish("3");
    assertThat(woken).endsWith("c:3");
  }

  @Test
  void everyGroupGetsTheMessage() {
    block("a", group, true);
    block("b", rig.join("other"), true);

    rig.publish("1");
    assertThat(woken).containsExactly("a:1", "b:1");
  }

  @Test
  void anAppendAndItsDeliveryShareOneSync() {
    block("a", group, true);
    rig.sync();
    int framesBefore = rig.journal.durable.size();

    rig.publish("1");
    rig.sync();
    assertThat(rig.journal.durable).hasSize(framesBefore + 1);
    assertThat(rig.afterCrash().join("g").pending().count()).isEqualTo(1);
  }

  @Test
  void aReaderThatHasLeftTakesNothing() {
    block("gone", group, true).cancel();
    block("here", group, true);

    rig.publish("1", "2");
    assertThat(woken).containsExactly("here:1");
    assertThat(group.lag()).isEqualTo(1);
  }

  @Test
  void aReaderThatBlocksWithWorkWaitingIsWokenAtOnce() {
    rig.publish("1");

    block("a", group, true);
    assertThat(woken).containsExactly("a:1");
  }

  @Test
  void withNoPolicyAPassedDeadlineWakesOnlyAReaderThatTakesRetries() {
    rig.engine.run(() -> group.setPolicy(null));
    rig.publish("1");
    rig.fetch(group, "slow", 1);
    block("redis", group, false);
    rig.loop.advance(ACK_DEADLINE_MS);
    block("grpc", group, true);
    rig.loop.advance(group.policy().backoffMs() - 1);
    assertThat(woken).isEmpty();
    rig.loop.advance(1);
    assertThat(woken).containsExactly("grpc:1");
  }

  @Test
  void aClaimerWakesWhenAnEntryThatStillExistsHasBeenIdleLongEnough() {
    rig.engine.run(() -> group.setPolicy(null));
    EntryId deleted = rig.publish("1");
    rig.fetch(group, "slow", 1);
    rig.engine.run(() -> group.stream().remove(deleted, deleted));
    rig.loop.advance(50);
    rig.publish("2");
    rig.fetch(group, "slow", 1);
    for (long minIdleMs : List.of(300L, 100L)) {
      List<Interest> idle = List.of(new Interest.NewOrIdle(group, Name.of("c"), minIdleMs));
      rig.engine.run(
          () -> rig.engine.blockedReaders().block(() -> woken.add("" + minIdleMs), idle));
    }

    rig.loop.advance(99);
    assertThat(woken).isEmpty();
    rig.loop.advance(1);
    assertThat(woken).containsExactly("100");
    rig.loop.advance(200);
    assertThat(woken).containsExactly("100", "300");
  }

  @Test
  void theLastReaderToLeaveTakesTheTimerWithIt() {
    rig.publish("1");
    rig.fetch(group, "slow", 1);
    int timers = rig.loop.timerCount();
    Wait wait = block("a", group, true);
    assertThat(rig.loop.timerCount()).isEqualTo(timers + 1);
    wait.cancel();
    assertThat(rig.loop.timerCount()).isEqualTo(timers);
  }

  @Test
  void whileTooManyRepliesAreUnsentReadersKeepTheirPlacesAndOnlyAStuckClientIsDropped() {
    List<Runnable> unfinishedWrites = new ArrayList<>();
    Outbox stuck = rig.engine.outboxes().open(() -> unfinishedWrites.forEach(Runnable::run));
    rig.sync();
    stuck.send(1 << 30, unfinishedWrites::add, () -> {});
    block("a", group, true);
    rig.publish("1");

    rig.loop.advance(4_999);
    rig.sync();
    assertThat(woken).isEmpty();
    rig.loop.advance(1);
    rig.sync();
    assertThat(woken).containsExactly("a:1");
  }

  @Test
  void deletingTheGroupOrTheTopicWakesItsReaders() {
    Group other = rig.join("other");
    block("a", group, true);
    block("b", other, false);

    rig.engine.run(() -> rig.topics.deleteGroup(TOPIC, group.name()));
    assertThat(woken).containsExactly("a:gone");
    rig.engine.run(() -> rig.topics.delete(TOPIC));
    assertThat(woken).containsExactly("a:gone", "b:gone");
  }

  @Test
  void aReaderThatNeverTakesAnythingCannotHoldTheLoop() {
    List<Interest> interests = List.of(new Interest.NewOrDue(group, Name.of("c")));
    BlockedReader fussy =
        new BlockedReader() {
          @Override
          public void wake() {
            woken.add("fussy");
            rig.engine.blockedReaders().block(this, interests);
          }
        };
    rig.engine.run(() -> rig.engine.blockedReaders().block(fussy, interests));
    rig.publish("1");
    assertThat(woken).hasSize(1024);
  }
}
