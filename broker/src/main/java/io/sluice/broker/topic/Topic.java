package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Timetable;
import io.sluice.protocol.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The streams behind a topic's name, of which there may be none yet. A Redis client can delete any
 * of them, so a missing partition counts as empty. It is void once partitions are added.
 */
public final class Topic {
  private static final int HASH_CHARS = 9;

  private final Keyspace keyspace;
  private final Name name;
  private final @Nullable Layout layout;
  private @Nullable Name delayedKey;

  Topic(Keyspace keyspace, Name name) {
    this.keyspace = keyspace;
    this.name = name;
    this.layout = keyspace.layouts().get(name);
  }

  /** Returns the name of a topic that serves another. One that would be too long is shortened. */
  static Name sideName(Name stem, String suffix) {
    int room = Limits.MAX_NAME_BYTES - suffix.length();
    Name fitting =
        stem.length() <= room
            ? stem
            : stem.cutTo(room - HASH_CHARS).plus(Name.of("~%08x".formatted(stem.hashCode())));
    return fitting.plus(Name.of(suffix));
  }

  public Name name() {
    return name;
  }

  public boolean exists() {
    return layout != null || keyspace.get(name) != null;
  }

  public int partitions() {
    return layout == null ? 1 : layout.partitions();
  }

  @Nullable Layout layout() {
    return layout;
  }

  int nextPartition() {
    return layout == null ? 0 : layout.nextPartition();
  }

  NodeLimits nodeLimits() {
    return keyspace.nodeLimits();
  }

  private Name keyOf(int partition) {
    return layout == null ? name : Layout.keyOf(name, partition);
  }

  public @Nullable Stream partition(int partition) {
    return partition < 0 || partition >= partitions() ? null : keyspace.get(keyOf(partition));
  }

  /** Returns the partitions that exist. */
  public List<Stream> streams() {
    List<Stream> streams = new ArrayList<>(partitions());
    for (int partition = 0; partition < partitions(); partition++) {
      Stream stream = partition(partition);
      if (stream != null) {
        streams.add(stream);
      }
    }
    return streams;
  }

  private @Nullable Stream firstStream() {
    Stream stream = null;
    for (int partition = 0; stream == null && partition < partitions(); partition++) {
      stream = partition(partition);
    }
    return stream;
  }

  /** A new partition gets the retention and the groups of the others. */
  Stream getOrCreate(int partition) {
    Stream stream = partition(partition);
    if (stream == null) {
      Stream model = firstStream();
      stream = keyspace.getOrCreate(keyOf(partition));
      if (model != null) {
        stream.setRetention(model.retention());
        for (Group group : model.groups().values()) {
          addGroupLike(group, stream);
        }
      }
    }
    return stream;
  }

  static Group addGroupLike(Group model, Stream stream) {
    Group group =
        Objects.requireNonNull(
            stream.createGroup(model.name(), EntryId.MIN, Group.UNKNOWN_READ_COUNT));
    if (model.hasPolicy()) {
      group.setPolicy(model.policy());
    }
    if (model.isPaused()) {
      group.setPaused(true);
    }
    return group;
  }

  /**
   * Returns the position in each partition of a group that is to read on after an ID, or with null
   * after all. It reads the blocks there, and so comes before any change.
   */
  public List<EntryId> startingPoints(@Nullable EntryId after) {
    EntryId next = after == null ? null : after.next();
    Prefetch prefetch = new Prefetch(0);
    if (next != null) {
      streams().forEach(stream -> prefetch.entry(stream, next));
    }
    prefetch.load();
    List<EntryId> positions = new ArrayList<>();
    for (int partition = 0; partition < partitions(); partition++) {
      Stream stream = partition(partition);
      if (after == null) {
        positions.add(stream == null ? EntryId.MIN : stream.lastId());
      } else if (stream == null || next == null) {
        positions.add(after);
      } else {
        positions.add(notPastFences(partition, stream, after, stream.firstIdFrom(next)));
      }
    }
    return positions;
  }

  /**
   * A position above a fence says that the group is through, so one that skips nothing stays at it.
   */
  private EntryId notPastFences(
      int partition, Stream stream, EntryId position, @Nullable EntryId firstUnread) {
    for (int growth = 0; layout != null && growth < layout.growths().size(); growth++) {
      EntryId fence = layout.fence(growth, partition);
      if (position.isAfter(fence)
          && Objects.equals(
              firstUnread, stream.firstIdFrom(Objects.requireNonNull(fence.next())))) {
        return fence;
      }
    }
    return position;
  }

  public long length() {
    return streams().stream().mapToLong(Stream::length).sum();
  }

  public Retention retention() {
    Stream first = firstStream();
    return first == null ? Retention.KEEP_ALL : first.retention();
  }

  public void setRetention(Retention retention) {
    getOrCreate(0);
    streams().forEach(stream -> stream.setRetention(retention));
  }

  public int dedupWindowSeconds(long nowMs) {
    Stream home = partition(0);
    return (home == null ? IdempotentIds.Window.DEFAULT : home.idempotenceReport(nowMs).window())
        .seconds();
  }

  public void setDedupWindowSeconds(int seconds, long nowMs) {
    if (seconds != dedupWindowSeconds(nowMs)) {
      getOrCreate(0).idempotentIds().setSeconds(seconds);
    }
  }

  /** Returns the names of the groups that any partition has. */
  public NavigableSet<Name> groupNames() {
    List<Stream> streams = streams();
    if (streams.size() == 1) {
      return streams.get(0).groups().navigableKeySet();
    }
    NavigableSet<Name> names = new TreeSet<>();
    streams.forEach(stream -> names.addAll(stream.groups().keySet()));
    return names;
  }

  Name delayedKey() {
    if (delayedKey == null) {
      delayedKey = sideName(name, ".delayed");
    }
    return delayedKey;
  }

  /** Returns the stream in which its delayed messages wait. */
  public @Nullable Stream delayed() {
    Stream stream = keyspace.get(delayedKey());
    Timetable timetable = stream == null ? null : stream.timetable();
    return timetable != null && timetable.mark().topic().equals(name) ? stream : null;
  }

  /** The same, but it refuses if something else has that stream's name. */
  @Nullable Stream delayedForWriting() {
    partitionForWriting(0);
    Stream stream = delayed();
    if (stream == null && new Topic(keyspace, delayedKey()).exists()) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "Delayed messages wait in a topic named '%s', and another topic has that name. Rename or delete it."
              .formatted(delayedKey()));
    }
    return stream;
  }

  Stream getOrCreateDelayed() {
    Stream stream = delayed();
    if (stream == null) {
      stream = keyspace.getOrCreate(delayedKey());
      stream.setMoved(new Timetable.Mark(name, 0, EntryId.MIN));
    }
    return stream;
  }

  /** Returns a partition, or refuses if it takes no messages. */
  @Nullable Stream partitionForWriting(int partition) {
    Stream stream = partition(partition);
    if (stream != null) {
      requireWritable(stream);
    }
    return stream;
  }

  public static void requireWritable(Stream stream) {
    Timetable timetable = stream.timetable();
    if (timetable != null) {
      throw new BrokerException(
          ErrorCode.CONFLICT,
          "'%s' holds delayed messages. Publish to '%s' with a delay instead."
              .formatted(stream.key(), timetable.mark().topic()));
    }
  }
}
