package io.sluice.broker.storage;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Mender;
import io.sluice.broker.engine.OfflineState;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import io.sluice.broker.stream.StreamRepair;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides what journal records mean after others, or a part of the checkpoint, have been lost.
 *
 * <p>A lost record may have delivered messages that are not acked yet. A group that moved on would
 * skip those, so each group whose past is in doubt is held where it was last known to be.
 */
final class Mending implements Mender {
  private final OfflineState offline;
  private final Findings findings;

  /** The groups that are held, each with the position that the journal would have given it. */
  private final Map<Group, EntryId> held = new LinkedHashMap<>();

  private final Map<Stream, EntryId> highestUsed = new HashMap<>();

  /** The streams that may have lost a group, or a change of their retention. */
  private final Set<Stream> inDoubt = new HashSet<>();

  private @Nullable Damage lastGap;
  private boolean journalHasGap;

  Mending(OfflineState offline, Findings findings) {
    this.offline = offline;
    this.findings = findings;
  }

  void checkpointRecordsLost(Damage cause) {
    lastGap = cause;
    findings.add(cause);
    findings.caution(
        "The lost part of the checkpoint may have held topics and groups that are not named here,"
            + " and that are gone. A publish that is retried now may be stored twice.");
  }

  void framesLost(Damage cause) {
    lastGap = cause;
    journalHasGap = true;
    findings.add(cause);
    findings.caution(
        "What the lost part of the journal did is undone. Messages that it acked are delivered"
            + " again, what it deleted is back, and topics and groups that it made, renamed or"
            + " changed may be missing or as they were before.");
    for (Stream stream : offline.streams()) {
      inDoubt.add(stream);
      EntryId next = stream.lastId().next();
      if (next != null) {
        findings.loseFrom(stream, cause, next);
      }
      stream.groups().values().forEach(group -> held.putIfAbsent(group, group.position()));
      Keyspace keyspace = offline.keyspaceOf(stream);
      if (keyspace.expiresAtMs(stream) != Keyspace.NO_EXPIRY) {
        keyspace.setExpiry(stream, Keyspace.NO_EXPIRY);
        findings.caution(stream, "has had its expiry removed, since that may have been put off.");
      }
    }
  }

  void recordBreaksOff(Stream stream) {
    inDoubt.add(stream);
    findings.caution(stream, "may have lost groups and settings.");
    if (!stream.groups().isEmpty()) {
      // Groups are stored in order, so only the last can lack some of its pending entries.
      rewind(stream.groups().lastEntry().getValue());
    }
  }

  /** Holds a group of which nothing sure is known at the oldest message. */
  private void rewind(Group group) {
    held.putIfAbsent(group, EntryId.MAX);
    group.moveTo(EntryId.MIN, Group.UNKNOWN_READ_COUNT);
  }

  @Override
  public Stream missingStream(Keyspace keyspace, Name key) {
    Damage cause = lastGap();
    Stream stream = keyspace.getOrCreate(key);
    findings.loseFrom(stream, cause, EntryId.MIN);
    inDoubt.add(stream);
    return stream;
  }

  @Override
  public void missingGroup(Stream stream, Name name) {
    MalformedBytes.require(lastGap != null, "a record is about a group that does not exist");
    Group group = Objects.requireNonNull(stream.createGroup(name, EntryId.MIN, 0));
    rewind(group);
  }

  @Override
  public void creatingStream(Keyspace keyspace, Name key) {
    Stream old = keyspace.get(key);
    if (old == null) {
      return;
    }
    if (!journalHasGap) {
      // It was rebuilt from blocks that are either no longer needed or still to be replayed.
      keyspace.delete(key);
      return;
    }
    String was = CheckReport.describe(StreamKey.of(old));
    findings.caution(old, "holds an earlier " + was + ", which had been renamed or deleted.");
    keyspace.rename(old, freeNameLike(key, keyspace));
  }

  private static Name freeNameLike(Name key, Keyspace keyspace) {
    ByteWriter name = new ByteWriter(0);
    name.writeBytes(key.toByteArray());
    while (true) {
      name.writeBytes(".salvaged".getBytes(US_ASCII));
      Name candidate = Name.copyOf(name.array(), 0, name.length());
      if (keyspace.get(candidate) == null) {
        return candidate;
      }
    }
  }

  @Override
  public void appending(Stream stream, EntryId first) {
    EntryId before = first.previous();
    if (before != null && stream.lastId().isAfter(before)) {
      settingLastId(stream, before);
      EntryId maxDeleted = stream.maxDeletedId();
      stream.setCounters(
          before, stream.entriesAdded(), maxDeleted.isAfter(before) ? EntryId.MIN : maxDeleted);
      stream.groups().values().stream()
          .filter(group -> held.containsKey(group) && group.position().isAfter(before))
          .forEach(this::rewind);
    }
    findings.appending(stream, first);
  }

  /** Whatever lies above was not in the stream at that time, and would break its order. */
  @Override
  public void settingLastId(Stream stream, EntryId lastId) {
    if (lastGap == null || !stream.lastId().isAfter(lastId)) {
      return;
    }
    if (journalHasGap) {
      findings.lose(stream, lastGap(), EntryId.MIN, stream.lastId(), OptionalLong.empty());
    }
    if (stream.hasEntryAfter(lastId)) {
      noteUsed(stream, stream.lastId());
      stream.remove(Objects.requireNonNull(lastId.next()), EntryId.MAX);
    }
  }

  @Override
  public void removing(Stream stream, EntryId from, EntryId to) {
    findings.removing(stream, from, to);
  }

  @Override
  public void copied(Stream source, Stream copy) {
    findings.copied(source, copy);
    if (inDoubt.contains(source)) {
      inDoubt.add(copy);
    }
    for (Group group : source.groups().values()) {
      EntryId reached = held.get(group);
      if (reached != null) {
        held.put(Objects.requireNonNull(copy.group(group.name())), reached);
      }
    }
  }

  @Override
  public void delivered(Group group, EntryId id) {
    noteUsed(group.stream(), id);
  }

  private void noteUsed(Stream stream, EntryId id) {
    highestUsed.merge(stream, id, EntryId::max);
  }

  @Override
  public boolean mayMove(Group group, EntryId position) {
    if (held.replace(group, position) == null) {
      return true;
    }
    if (!position.isAfter(group.position())) {
      // It has been set back, perhaps by a lost record and to anywhere.
      rewind(group);
    }
    return false;
  }

  /** A lost record may have passed the consumer's messages on to another. */
  @Override
  public boolean mayDeleteConsumer(Group group, Name name) {
    GroupConsumer consumer = group.consumer(name);
    return !held.containsKey(group) || consumer == null || consumer.pendingCount() == 0;
  }

  /** Call this after the last frame. */
  void finish() {
    if (lastGap == null) {
      return;
    }
    for (Stream stream : offline.streams()) {
      StreamRepair.raiseLastId(stream, highestUsed.getOrDefault(stream, EntryId.MIN));
      if (inDoubt.contains(stream) && !stream.retention().equals(Retention.KEEP_ALL)) {
        stream.setRetention(Retention.KEEP_ALL);
        findings.caution(
            stream, "now keeps everything. Set its retention again once its groups are back.");
      }
    }
    held.forEach(
        (group, reached) -> {
          if (!group.isDiscarded() && reached.isAfter(group.position())) {
            EntryId position = group.position();
            findings.caution(
                "The %s is set back to %s, and may get messages that it has acked."
                    .formatted(
                        CheckReport.describe(group),
                        position.equals(EntryId.MIN) ? "the oldest message" : position));
          }
        });
  }

  private Damage lastGap() {
    if (lastGap == null) {
      throw new MalformedBytes("a record is about a stream that does not exist");
    }
    return lastGap;
  }
}
