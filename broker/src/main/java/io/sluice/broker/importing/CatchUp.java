package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.broker.stream.EntryId;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.DescribeCopyResponse;
import io.sluice.v1.EntrySpan;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy what its original is, by changing only what differs. The copy itself is all the
 * record of progress that there is, so a first run, a resumed one and a later one are the same. A
 * copy that is up to date gets no change at all, which spares syncs and lets a sealed one pass.
 */
final class CatchUp {
  private final Original original;
  private final Copy copy;
  private final Meter meter;
  private long appended;
  private boolean trusted;

  CatchUp(Original original, Copy copy, Meter meter) {
    this.original = original;
    this.copy = copy;
    this.meter = meter;
  }

  long appended() {
    return appended;
  }

  /** Tells whether entries of earlier runs were taken on trust. */
  boolean trusted() {
    return trusted;
  }

  /** With {@code quick}, the entries that earlier runs copied are read only if some have gone. */
  void run(boolean quick) {
    DescribeCopyResponse before = copy.describe();
    Original.Summary summary = original.summary();
    EntryId copiedUpTo = Ids.of(before.getCounters().getLastId());
    if (before.hasCounters()) {
      requireSameStream(summary, before.getCounters());
    } else {
      copy.create();
    }
    if (before.getLength() > 0) {
      EntryId trimmedUpTo = trimmedUpTo(summary);
      if (quick || trimmedUpTo != null) {
        requireSameEnds(summary, copiedUpTo);
      }
      if (trimmedUpTo != null) {
        trim(trimmedUpTo);
      }
    }

    EntryId firstNew = copiedUpTo.next();
    if (quick && firstNew != null) {
      mergeEntries(firstNew, summary, copiedUpTo, summary.length() - copy.describe().getLength());
    }
    if (!quick || copy.describe().getLength() != summary.length()) {
      mergeEntries(EntryId.MIN, summary, copiedUpTo, summary.length());
    } else {
      trusted = summary.length() > appended;
    }
    if (!summary.hasCounters((appended == 0 ? before : copy.describe()).getCounters())) {
      copy.setCounters(summary.counters());
    }
    mergeGroups(summary, !before.hasCounters());
    if (firstNew != null && appended > 0) {
      verifyEntries(firstNew, summary.lastId());
    }
    copy.settle();
  }

  /** A stream that was deleted and made again must not pass for one that was trimmed. */
  private static void requireSameStream(Original.Summary summary, CopiedCounters copied) {
    EntryId copiedUpTo = Ids.of(copied.getLastId());
    EntryId first = summary.firstId();
    long surelyNew = first != null && first.isAfter(copiedUpTo) ? summary.length() : 0;
    if (copiedUpTo.isAfter(summary.lastId())) {
      throw replaced("its last ID is below the copy's");
    }
    if (summary.counters().hasEntriesAdded()
        && summary.counters().getEntriesAdded() - copied.getEntriesAdded() < surelyNew) {
      throw replaced("it counts too few entries as ever added");
    }
  }

  /** Compares the first and last of the source's entries that were copied, before any change. */
  private void requireSameEnds(Original.Summary summary, EntryId copiedUpTo) {
    EntryId first = summary.firstId();
    if (first == null || first.isAfter(copiedUpTo)) {
      return;
    }
    for (EntryId end : List.of(first, copiedUpTo)) {
      CopiedEntry entry = original.lastEntry(end);
      if (entry != null) {
        CopiedEntry copied = copy.firstEntry(Ids.of(entry.getId()));
        boolean found = copied != null && copied.getId().equals(entry.getId());
        if (!found || !Kind.ENTRIES.agree(entry, copied)) {
          throw replaced(entry, found);
        }
      }
    }
  }

  private static StreamFailure replaced(CopiedEntry entry, boolean isInCopy) {
    return replaced(
        "entry %s %s"
            .formatted(
                Ids.of(entry.getId()), isInCopy ? "has other fields" : "is not in the copy"));
  }

  private static StreamFailure replaced(String evidence) {
    return new StreamFailure(
        "The stream is not the one that was copied before: %s. To copy it afresh, delete the topic."
            .formatted(evidence));
  }

  /** Returns the ID before the source's first entry, or null if the copy has nothing that old. */
  private @Nullable EntryId trimmedUpTo(Original.Summary summary) {
    EntryId first = summary.firstId();
    EntryId last =
        first == null ? EntryId.MAX : Objects.requireNonNullElse(first.previous(), EntryId.MIN);
    CopiedEntry oldest = copy.firstEntry(EntryId.MIN);
    return oldest == null || Ids.of(oldest.getId()).isAfter(last) ? null : last;
  }

  /** Saves reading the entries that the source has trimmed. */
  private void trim(EntryId last) {
    copy.removeEntries(
        List.of(
            EntrySpan.newBuilder()
                .setFirst(Ids.toWire(EntryId.MIN))
                .setLast(Ids.toWire(last))
                .build()));
  }

  private void mergeEntries(
      EntryId from, Original.Summary summary, EntryId copiedUpTo, long expected) {
    Removals removals = new Removals(copy);
    Copy.Batch<CopiedEntry> additions = copy.puts(Kind.ENTRIES, ByteString.EMPTY);
    meter.begin("Copying entries", expected);
    Cursor.pair(
        original.entries(from, summary.lastId()),
        copy.entries(from),
        Kind.ENTRIES.order(),
        (entry, copied) -> {
          if (entry == null) {
            removals.remove(Objects.requireNonNull(copied).getId());
            return;
          }
          meter.step();
          if (Kind.ENTRIES.agree(entry, copied)) {
            removals.keep();
          } else if (copied == null && Ids.of(entry.getId()).isAfter(copiedUpTo)) {
            additions.add(entry);
            appended++;
          } else {
            throw replaced(entry, copied != null);
          }
        });
    removals.flush();
    additions.flush();
  }

  /** An entry never changes, so however busy the source is, the copy must have all that it has. */
  private void verifyEntries(EntryId from, EntryId to) {
    meter.begin("Verifying entries", appended);
    Cursor.pair(
        original.entries(from, to),
        copy.entries(from),
        Kind.ENTRIES.order(),
        (entry, copied) -> {
          meter.step();
          if (entry != null && !Kind.ENTRIES.agree(entry, copied)) {
            throw new StreamFailure(
                "Verification failed: entry %s is not in the copy as the source has it. Delete the topic, and run the import again."
                    .formatted(Ids.of(entry.getId())));
          }
        });
  }

  private void mergeGroups(Original.Summary summary, boolean isNew) {
    meter.begin(
        "Copying groups", summary.groups().size() + summary.consumers() + summary.unacked());
    merge(
        Kind.GROUPS,
        ByteString.EMPTY,
        Cursor.over(summary.groups()),
        isNew ? Cursor.empty() : copy.groups());
    for (CopiedGroup group : summary.groups()) {
      ByteString name = group.getName();
      try {
        merge(
            Kind.CONSUMERS,
            name,
            original.consumers(name),
            isNew ? Cursor.empty() : copy.consumers(name));
        merge(
            Kind.PENDING,
            name,
            original.pending(name),
            isNew ? Cursor.empty() : copy.pending(name));
      } catch (RedisRefusal e) {
        // A group that has just gone shows in the comparison, and need not hold up the others.
        if (!e.meansGone()) {
          throw e;
        }
      }
    }
  }

  private <T extends MessageLite> void merge(
      Kind<T> kind, ByteString group, Cursor<T> originals, Cursor<T> copies) {
    Copy.Batch<T> puts = copy.puts(kind, group);
    Copy.Batch<T> removals = copy.removals(kind, group);
    Cursor.pair(
        originals,
        copies,
        kind.order(),
        (item, copied) -> {
          if (item == null) {
            removals.add(Objects.requireNonNull(copied));
          } else {
            meter.step();
            if (!kind.agree(item, copied)) {
              puts.add(item);
            }
          }
        });
    removals.flush();
    puts.flush();
  }
}
