package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.Deletions;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.ReturnedEntries;
import io.sluice.broker.stream.Stream;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves one page of dead letters back to the group that failed them. */
public final class Redrive {
  private static final int PAGE_BYTES = 4 << 20;
  private static final int PAGE_LETTERS = Limits.MAX_BATCH_MESSAGES;

  /**
   * What it did.
   *
   * @param next the first letter that it did not get to
   */
  public record Result(int redriven, int skipped, @Nullable EntryId next, boolean groupFull) {}

  /**
   * A letter that will go back.
   *
   * @param follows whether the one before it in the dead-letter topic will too
   */
  private record Letter(EntryId id, boolean follows, Group group, EntryId originId, Name packed) {}

  private record Target(Group group, EntryId id) {}

  private final Map<Layouts.Place, Group> groups = new HashMap<>();
  private final Set<Target> targets = new HashSet<>();
  private final List<Letter> letters = new ArrayList<>();
  private final EntryBatch copy = new EntryBatch();
  private final Name groupName;
  private final int maxMessages;
  private long roomBytes;
  private long bytes;
  private long readBytes;
  private int skipped;
  private boolean follows;
  private @Nullable EntryId next;

  private Redrive(Topics topics, TopicGroup group, int maxMessages) {
    this.groupName = group.name();
    this.maxMessages = maxMessages;
    this.roomBytes = topics.budget().returnedLimitBytes();
    for (Group part : group.parts()) {
      groups.put(topics.placeOf(part), part);
      roomBytes -= part.returned().memoryBytes();
    }
  }

  public static Result run(
      Topics topics,
      TopicGroup group,
      Stream deadLetters,
      EntryId from,
      EntryId to,
      int maxMessages) {
    Redrive redrive = new Redrive(topics, group, maxMessages);
    new Prefetch(PAGE_BYTES).forward(deadLetters, from, to, maxMessages + 1L).load();
    Ranges.forward(deadLetters, from, to, Long.MAX_VALUE, (letter, count) -> redrive.read(letter));
    if (!redrive.letters.isEmpty()) {
      topics.budget().admitMove(redrive.bytes);
      new Prefetch(0).loadToChange(deadLetters, redrive.letters.stream().map(Letter::id).toList());
      redrive.move(deadLetters);
    }
    return new Result(
        redrive.letters.size(),
        redrive.skipped,
        redrive.next,
        redrive.next != null && redrive.bytes >= redrive.roomBytes);
  }

  private boolean read(Entry letter) {
    if (letters.size() == maxMessages
        || letters.size() + skipped == PAGE_LETTERS
        || bytes >= roomBytes
        || readBytes >= PAGE_BYTES) {
      next = letter.id();
      return false;
    }
    readBytes += letter.valueBytes();
    DeadLetters.Origin origin = DeadLetters.readOrigin(letter);
    Group group =
        origin == null || !origin.group().equals(groupName) ? null : groups.get(origin.place());
    boolean goesBack =
        origin != null
            && group != null
            && canTake(group, origin.id())
            && targets.add(new Target(group, origin.id()));
    if (goesBack) {
      copy.clear();
      copy.addEntryFrom(letter);
      Name packed = Name.copyOf(copy.packed().array(), 0, copy.packedBytes());
      letters.add(
          new Letter(
              letter.id(),
              follows,
              Objects.requireNonNull(group),
              Objects.requireNonNull(origin).id(),
              packed));
      bytes += ReturnedEntries.ENTRY_BYTES + packed.length();
    } else {
      skipped++;
    }
    follows = goesBack;
    return true;
  }

  /**
   * A group has nothing pending beyond its position, but may move up over a stretch that is empty.
   */
  private static boolean canTake(Group group, EntryId id) {
    if (!id.isAfter(group.position())) {
      return group.pending().get(id) == null;
    }
    EntryId unread = group.stream().firstIdFrom(Objects.requireNonNull(group.position().next()));
    return (unread == null || unread.isAfter(id)) && !id.isAfter(group.stream().lastId());
  }

  private void move(Stream deadLetters) {
    letters.forEach(Redrive::giveBack);
    letters.stream()
        .map(Letter::group)
        .distinct()
        .forEach(group -> Dispatch.of(group).forgetOrder());
    for (int start = 0, end; start < letters.size(); start = end) {
      end = start + 1;
      while (end < letters.size() && letters.get(end).follows) {
        end++;
      }
      Deletions.deleteRange(deadLetters, letters.get(start).id, letters.get(end - 1).id);
    }
  }

  private static void giveBack(Letter letter) {
    if (letter.originId.isAfter(letter.group.position())) {
      letter.group.moveTo(letter.originId, Group.UNKNOWN_READ_COUNT);
    }
    letter.group.takeReturned(letter.originId, letter.packed.toByteArray());
  }
}
