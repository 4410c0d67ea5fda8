package io.sluice.broker.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.broker.testing.Seeds;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Compaction, with random traffic between its steps, against a rule for each entry by itself. */
class CompactionPropertyTest {
  private static final String TOMBSTONE = "sluice-tombstone";

  @Test
  void whatIsSupersededGoesAndNothingElse() {
    Seeds.forEach(60, random -> new Trial(random).run());
  }

  private static final class Trial {
    private final Random random;
    private final MemoryBlocks blocks;
    private final CoreStream core;
    private final int keys;
    private final int tableBytes;
    private long nowMs = 1000;

    Trial(Random random) {
      this.random = random;
      this.blocks = new MemoryBlocks(oneIn(5) ? 1 << 20 : 200 + random.nextInt(1500));
      this.core =
          new CoreStream(new NodeLimits(1 + random.nextInt(12), 4096), Effects.IGNORED, blocks);
      this.keys = 1 + random.nextInt(60);
      this.tableBytes = random.nextBoolean() ? 1 << 16 : 200 + random.nextInt(800);
    }

    void run() {
      core.stream().setRetention(CompactionTest.COMPACT);
      for (int round = 0; round < 60; round++) {
        for (int i = random.nextInt(8); i > 0; i--) {
          act();
        }
        if (oneIn(6)) {
          settle();
        } else {
          checkSteps(random.nextInt(30));
        }
      }
      core.stream().discard();
      assertThat(core.total.bytes()).isZero();
    }

    private boolean oneIn(int times) {
      return random.nextInt(times) == 0;
    }

    private List<String> fields() {
      String key = "k".repeat(random.nextInt(2)) + (oneIn(20) ? "" : random.nextInt(keys));
      String value = "v" + random.nextInt(1000);
      return switch (random.nextInt(12)) {
        case 0 -> List.of("value", key);
        case 1 -> List.of("other", value, "key", key, "key", "k0");
        case 2 -> List.of("key", key, "value", "");
        case 3 -> List.of("key", key, "value", "", TOMBSTONE, "");
        default -> List.of("key", key, "value", value);
      };
    }

    private void act() {
      Stream stream = core.stream();
      nowMs += oneIn(40) ? CompactionPass.TOMBSTONE_MS / 2 : random.nextInt(4);
      Name name = Name.of("g" + random.nextInt(2));
      Group group = stream.group(name);
      int action = random.nextInt(100);
      if (action < 35) {
        List<List<String>> batch = new ArrayList<>();
        for (int i = random.nextInt(12); i >= 0; i--) {
          batch.add(fields());
        }
        core.appendAt(nowMs, batch);
      } else if (action < 47) {
        core.delete(anyId(), List.of(References.values()).get(random.nextInt(3)));
      } else if (action == 47) {
        References references = List.of(References.values()).get(random.nextInt(3));
        core.trim(Trim.toLength(random.nextInt(100), false, Trim.NO_LIMIT, references));
      } else if (action < 50) {
        stream.remove(anyId(), EntryId.MAX);
        EntryId top = Objects.requireNonNullElse(stream.topId(), EntryId.MIN);
        stream.setCounters(top, stream.entriesAdded(), EntryId.MIN);
        nowMs = Math.max(1, top.ms());
      } else if (action == 50) {
        stream.setRetention(Retention.KEEP_ALL);
        stream.setRetention(CompactionTest.COMPACT);
      } else if (action == 51) {
        core.thaw(core.freeze());
      } else if (group == null) {
        if (oneIn(10)) {
          stream.createGroup(name, anyId(), 0);
        }
      } else if (action < 74) {
        GroupReads.readNew(
            group, Name.of("c"), 1 + random.nextInt(60), 0, nowMs, (entry, n) -> true);
      } else if (action < 96) {
        entries().keySet().stream().filter(id -> !oneIn(4)).forEach(id -> group.release(id, 1));
      } else if (action < 98) {
        group.moveTo(anyId(), 0);
      } else {
        stream.destroyGroup(name);
      }
    }

    private EntryId anyId() {
      List<EntryId> ids = new ArrayList<>(entries().keySet());
      return ids.isEmpty() ? EntryId.MIN : ids.get(random.nextInt(ids.size()));
    }

    private NavigableMap<EntryId, List<?>> entries() {
      Visits visits = new Visits(Integer.MAX_VALUE);
      Ranges.forward(core.stream(), EntryId.MIN, EntryId.MAX, Long.MAX_VALUE, visits);
      NavigableMap<EntryId, List<?>> entries = new TreeMap<>();
      for (int i = 0; i < visits.ids.size(); i++) {
        entries.put(visits.ids.get(i), (List<?>) ((List<?>) visits.entries.get(i)).get(1));
      }
      return entries;
    }

    /** Waits long enough for any round to be paid for, and for one that was under way. */
    private void settle() {
      for (int i = 0; i < 3; i++) {
        nowMs += 60_000;
        assertThat(checkSteps(1_000_000)).as("it comes to rest").isTrue();
      }
      NavigableMap<EntryId, List<?>> entries = entries();
      assertThat(entries.keySet()).as("what stays").noneMatch(id -> mayGo(id, entries, entries));
    }

    private boolean checkSteps(int mostSteps) {
      NavigableMap<EntryId, List<?>> before = entries();
      int surprises = blocks.surpriseReads();
      boolean resting = false;
      for (int i = 0; i < mostSteps && !resting; i++) {
        blocks.evictAll();
        resting = CompactionTest.step(core.stream(), tableBytes, nowMs) == 0;
      }
      assertThat(blocks.surpriseReads()).as("blocks not asked for").isEqualTo(surprises);
      NavigableMap<EntryId, List<?>> after = entries();
      assertThat(after).allSatisfy((id, fields) -> assertThat(fields).isEqualTo(before.get(id)));
      assertThat(core.stream().length()).isEqualTo(after.size());
      Set<EntryId> gone = new HashSet<>(before.keySet());
      gone.removeAll(after.keySet());
      assertThat(gone).as("what went").allMatch(id -> mayGo(id, before, after));
      return resting;
    }

    private boolean mayGo(
        EntryId id, NavigableMap<EntryId, List<?>> before, NavigableMap<EntryId, List<?>> after) {
      Object key = field(before.get(id), "key");
      if (key == null
          || core.stream().groups().values().stream().anyMatch(g -> g.hasYetToAck(id))) {
        return false;
      }
      return hasKey(before.tailMap(id, false), key)
          || (field(before.get(id), TOMBSTONE) != null
              && nowMs - id.ms() >= CompactionPass.TOMBSTONE_MS
              && !hasKey(after.headMap(id, false), key));
    }

    private static boolean hasKey(NavigableMap<EntryId, List<?>> entries, Object key) {
      return entries.values().stream().anyMatch(fields -> key.equals(field(fields, "key")));
    }

    private static Object field(List<?> fields, String name) {
      for (int i = 0; i < fields.size(); i += 2) {
        if (fields.get(i).equals(name)) {
          return fields.get(i + 1);
        }
      }
      return null;
    }
  }
}
