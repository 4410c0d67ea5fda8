package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.broker.testing.Seeds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Retention, amid random traffic, against a rule that looks at each entry by itself. */
class RetentionPropertyTest {
  @Test
  void whatIsDueGoesAndNothingElse() {
    Seeds.forEach(80, random -> new Trial(random).run());
  }

  private static final class Trial {
    private final Random random;
    private final MemoryBlocks blocks;
    private final CoreStream core;
    private long nowMs = 1000;

    Trial(Random random) {
      this.random = random;
      this.blocks = new MemoryBlocks(random.nextInt(5) == 0 ? 1 << 20 : 100 + random.nextInt(500));
      this.core =
          new CoreStream(new NodeLimits(1 + random.nextInt(8), 4096), Effects.IGNORED, blocks);
    }

    void run() {
      chooseRetention();
      for (int round = 0; round < 40; round++) {
        for (int i = random.nextInt(20); i > 0; i--) {
          act();
        }
        checkSteps(random.nextBoolean() ? random.nextInt(4) : 100_000);
      }
    }

    private void chooseRetention() {
      Retention retention = new Retention(limit(300), limit(1500), limit(150), oneIn(3), oneIn(4));
      core.stream().setRetention(retention);
      if (core.stream().retainer() == null) {
        chooseRetention();
      }
    }

    private long limit(int most) {
      return oneIn(3) ? 1 + random.nextInt(most) : 0;
    }

    private boolean oneIn(int times) {
      return random.nextInt(times) == 0;
    }

    private void act() {
      Stream stream = core.stream();
      nowMs = Math.max(1, nowMs + random.nextInt(6) - 1);
      Name name = Name.of("g" + random.nextInt(2));
      Name consumer = Name.of("c" + random.nextInt(3));
      Group group = stream.group(name);
      int action = random.nextInt(100);
      if (action < 35) {
        core.appendAt(nowMs, Collections.nCopies(1 + random.nextInt(8), Examples.FIELDS));
      } else if (action < 39) {
        core.delete(anyId(), List.of(References.values()).get(random.nextInt(3)));
      } else if (action == 39) {
        core.trim(Trim.toLength(random.nextInt(200), false, 20, References.KEEP));
      } else if (action == 40) {
        ids().stream().skip(stream.length() / 2).forEach(id -> stream.remove(id, id));
        EntryId top = Objects.requireNonNullElse(stream.topId(), EntryId.MIN);
        stream.setCounters(top, stream.entriesAdded(), EntryId.MIN);
        nowMs = Math.max(1, top.ms());
      } else if (action == 41) {
        chooseRetention();
      } else if (action == 42) {
        Retention before = stream.retention();
        core.thaw(core.freeze());
        assertThat(core.stream().retention()).isEqualTo(before);
      } else if (group == null) {
        if (oneIn(10)) {
          stream.createGroup(name, anyId(), 0);
        }
      } else if (action < 68) {
        GroupReads.readNew(group, consumer, 1 + random.nextInt(40), 0, nowMs, (entry, n) -> true);
      } else if (action < 96) {
        int skipped = random.nextInt(6);
        ids().stream()
            .filter(id -> random.nextInt(6) >= skipped)
            .forEach(id -> group.release(id, 1));
      } else if (action == 96) {
        group.moveTo(anyId(), 0);
      } else if (action == 97) {
        stream.destroyGroup(name);
      } else {
        group.deleteConsumer(consumer);
      }
    }

    private EntryId anyId() {
      List<EntryId> ids = ids();
      return ids.isEmpty() || oneIn(5) ? EntryId.MIN : ids.get(random.nextInt(ids.size()));
    }

    private List<EntryId> ids() {
      Visits visits = new Visits(Integer.MAX_VALUE);
      Ranges.forward(core.stream(), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, visits);
      return visits.ids;
    }

    private void checkSteps(int mostSteps) {
      Stream stream = core.stream();
      List<EntryId> before = ids();
      Set<EntryId> mayGo = due(before);
      Map<Group, Set<EntryId>> unacked = new HashMap<>();
      Map<Group, Long> counted = new HashMap<>();
      for (Group group : stream.groups().values()) {
        unacked.put(group, unackedBy(group, before));
        counted.put(group, group.counters().discarded());
      }

      int surprises = blocks.surpriseReads();
      boolean settled = false;
      for (int i = 0; i < mostSteps && !settled; i++) {
        blocks.evictAll();
        settled = stream.retainer().step(nowMs) == 0;
      }
      assertThat(blocks.surpriseReads()).as("blocks not asked for").isEqualTo(surprises);

      List<EntryId> after = ids();
      Set<EntryId> gone = new HashSet<>(before);
      after.forEach(gone::remove);
      assertThat(gone).as("what went").allMatch(mayGo::contains);
      if (settled || mostSteps > 1000) {
        assertThat(settled).isTrue();
        assertThat(due(after)).as("what is still due").isEmpty();
      }
      unacked.forEach(
          (group, ids) -> {
            long lost = ids.stream().filter(gone::contains).count();
            assertThat(group.counters().discarded() - counted.get(group)).isEqualTo(lost);
            assertThat(gone).allMatch(id -> group.pending().get(id) == null);
            assertThat(unackedBy(group, after)).hasSize(ids.size() - (int) lost);
          });
    }

    private Set<EntryId> due(List<EntryId> ids) {
      Stream stream = core.stream();
      Retention retention = stream.retention();
      Set<EntryId> unacked = new HashSet<>();
      stream.groups().values().forEach(group -> unacked.addAll(unackedBy(group, ids)));
      EntryId beyondBytes = lastBeyondBytes(retention.maxBytes());
      Set<EntryId> due = new HashSet<>();
      for (int i = 0; i < ids.size(); i++) {
        EntryId id = ids.get(i);
        boolean beyond =
            (retention.maxAgeMs() > 0 && nowMs - id.ms() > retention.maxAgeMs())
                || (retention.maxCount() > 0 && ids.size() - i > retention.maxCount())
                || !id.isAfter(beyondBytes);
        if (unacked.contains(id)
            ? beyond && retention.discardUnacked()
            : beyond || (retention.whenAcked() && !stream.groups().isEmpty())) {
          due.add(id);
        }
      }
      return due;
    }

    /** Returns the end of the newest block or node that has the limit's worth after it. */
    private EntryId lastBeyondBytes(long maxBytes) {
      List<Span> spans = new ArrayList<>(core.stream().log().blockSnapshot());
      spans.addAll(core.stream().log().open().toList());
      long newerBytes = 0;
      for (int i = spans.size() - 1; i >= 0 && maxBytes > 0; newerBytes += spans.get(i--).size) {
        if (newerBytes >= maxBytes) {
          return spans.get(i).lastId();
        }
      }
      return EntryId.MIN;
    }

    private static Set<EntryId> unackedBy(Group group, List<EntryId> ids) {
      return ids.stream()
          .filter(id -> id.isAfter(group.position()) || group.pending().get(id) != null)
          .collect(Collectors.toSet());
    }
  }
}
