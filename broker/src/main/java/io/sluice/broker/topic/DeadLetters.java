package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Failures;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupCursor;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.TileList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves messages that have failed for good to their group's dead-letter topic. A dead letter is the
 * message's own fields, after six that say where it came from.
 */
public final class DeadLetters {
  public static final Name TOPIC = Name.of("sluice-origin-topic");
  public static final Name PARTITION = Name.of("sluice-origin-partition");
  public static final Name GROUP = Name.of("sluice-origin-group");
  public static final Name ID = Name.of("sluice-origin-id");
  public static final Name ATTEMPTS = Name.of("sluice-attempts");
  public static final Name ERROR = Name.of("sluice-error");
  public static final List<Name> FIELDS = List.of(TOPIC, PARTITION, GROUP, ID, ATTEMPTS, ERROR);

  private static final int STEP_MESSAGES = 4096;
  private static final int STEP_BYTES = 1 << 20;

  /** Where a dead letter came from. */
  record Origin(Layouts.Place place, Name group, EntryId id) {}

  private DeadLetters() {}

  public static Name topicOf(Topics topics, Group group) {
    return Topic.sideName(
        topics.placeOf(group).topic().plus(Name.of(".")).plus(group.name()), DeadLetterName.SUFFIX);
  }

  /** A message stays pending, and its key waits, for as long as there is no room to move it. */
  static void moveSome(Topics topics, Group group, long nowMs) {
    if (group.pending().first(EntryId.MIN, PendingFilter.DEAD) == null) {
      return;
    }
    new Prefetch(STEP_BYTES).pending(group, EntryId.MIN, PendingFilter.DEAD, STEP_MESSAGES).load();
    Layouts.Place place = topics.placeOf(group);
    GroupCursor cursor = new GroupCursor(group);
    EntryBatch letters = new EntryBatch();
    TileList moved = new TileList();
    group
        .pending()
        .forEach(
            EntryId.MIN,
            EntryId.MAX,
            PendingFilter.DEAD,
            STEP_MESSAGES,
            (id, held) -> {
              if (letters.packedBytes() >= STEP_BYTES || cursor.isCold(id)) {
                return false;
              }
              if (cursor.find(id)) {
                write(
                    new Origin(place, group.name(), id), held.failures(), cursor.entry(), letters);
              }
              moved.add(id.ms(), id.seq());
              return true;
            });
    if (letters.count() > 0) {
      topics.move(topicOf(topics, group), letters, nowMs);
      group.counters().countDeadLettered(letters.count());
    }
    moved.drainTo(group::release);
  }

  private static void write(Origin origin, Failures failures, Entry message, EntryBatch letters) {
    letters.beginEntry();
    letters.addField(TOPIC, origin.place.topic());
    letters.addField(PARTITION, Name.of(Integer.toString(origin.place.partition())));
    letters.addField(GROUP, origin.group);
    letters.addField(ID, Name.of(origin.id.toString()));
    letters.addField(ATTEMPTS, Name.of(Integer.toString(failures.count())));
    letters.addField(ERROR, failures.error());
    letters.addRestOf(message);
    letters.endEntry();
  }

  /** Steps over the six fields, or returns null if the entry is not a dead letter. */
  static @Nullable Origin readOrigin(Entry letter) {
    List<Name> values = new ArrayList<>();
    for (Name field : FIELDS) {
      if (!letter.nextField() || !letter.isNamed(field)) {
        return null;
      }
      values.add(letter.value());
    }
    String text = values.get(FIELDS.indexOf(ID)).toString();
    int dash = Math.max(0, text.indexOf('-'));
    try {
      EntryId id =
          new EntryId(
              Long.parseUnsignedLong(text.substring(0, dash)),
              Long.parseUnsignedLong(text.substring(dash + 1)));
      int partition = Integer.parseInt(values.get(FIELDS.indexOf(PARTITION)).toString());
      Layouts.Place place = new Layouts.Place(values.get(FIELDS.indexOf(TOPIC)), partition);
      return letter.fieldsLeft() == 0 || id.equals(EntryId.MIN)
          ? null
          : new Origin(place, values.get(FIELDS.indexOf(GROUP)), id);
    } catch (NumberFormatException notOurs) {
      return null;
    }
  }
}
