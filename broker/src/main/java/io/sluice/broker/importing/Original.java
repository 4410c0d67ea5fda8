package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.topic.MessageFields;
import io.sluice.protocol.Limits;
import io.sluice.v1.CopiedConsumer;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedPending;
import io.sluice.v1.MessageId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream at the source. Its entries and pending lists are read in short pages, so that no command
 * holds Redis up. One cursor must reach its end before anything else is asked.
 */
final class Original {
  private static final int MAX_PAGE_ITEMS = 1000;
  private static final int PAGE_BYTES = 1 << 20;

  /**
   * All that Redis says of a stream in a few commands.
   *
   * @param firstId null if it is empty
   * @param unacked the size of all its pending lists
   */
  record Summary(
      CopiedCounters counters,
      long length,
      @Nullable EntryId firstId,
      List<CopiedGroup> groups,
      long consumers,
      long unacked) {
    EntryId lastId() {
      return Ids.of(counters.getLastId());
    }

    /** Tells whether a copy's counters and expiry are the same as these. */
    boolean hasCounters(CopiedCounters copied) {
      return counters.getLastId().equals(copied.getLastId())
          && (!counters.hasEntriesAdded() || counters.getEntriesAdded() == copied.getEntriesAdded())
          && counters.getMaxDeletedId().equals(copied.getMaxDeletedId())
          && Kind.isAbout(counters.getExpiresAtMs(), copied.getExpiresAtMs());
    }

    boolean isLike(Summary other) {
      return hasCounters(other.counters)
          && length == other.length
          && groups.equals(other.groups)
          && consumers == other.consumers
          && unacked == other.unacked;
    }
  }

  private final RedisConnection redis;
  private final ByteString key;

  Original(RedisSource source, ByteString key) {
    this.redis = source.connection();
    this.key = key;
  }

  /** Groups come first, so that none has read past the last ID, and none skips a message. */
  Summary summary() {
    List<CopiedGroup> groups = new ArrayList<>();
    long consumers = 0;
    long unacked = 0;
    for (long left = redis.send("XINFO", "GROUPS", key).array(); left > 0; left--) {
      CopiedGroup.Builder group = CopiedGroup.newBuilder().setEntriesRead(-1);
      for (long fields = redis.array(); fields > 0; fields -= 2) {
        switch (redis.text()) {
          case "name" -> group.setName(name("group"));
          case "last-delivered-id" -> group.setLastDeliveredId(id());
          case "entries-read" -> group.setEntriesRead(redis.takeNil() ? -1 : redis.integer());
          case "consumers" -> consumers += redis.integer();
          case "pending" -> unacked += redis.integer();
          default -> redis.skip(1);
        }
      }
      groups.add(group.build());
    }
    groups.sort(Kind.GROUPS.order());

    CopiedCounters.Builder counters = CopiedCounters.newBuilder();
    long length = 0;
    EntryId firstId = null;
    for (long fields = redis.send("XINFO", "STREAM", key).array(); fields > 0; fields -= 2) {
      switch (redis.text()) {
        case "length" -> length = redis.integer();
        case "last-generated-id" -> counters.setLastId(id());
        case "entries-added" -> counters.setEntriesAdded(redis.integer());
        case "max-deleted-entry-id" -> counters.setMaxDeletedId(id());
        case "first-entry" -> firstId = redis.takeNil() ? null : idOfEntry();
        default -> redis.skip(1);
      }
    }
    // Redis 7.0 brought both that counter and PEXPIRETIME.
    long expiresAtMs =
        counters.hasEntriesAdded() ? redis.send("PEXPIRETIME", key).integer() : expiryByTtl();
    if (expiresAtMs >= 0) {
      counters.setExpiresAtMs(expiresAtMs);
    }
    return new Summary(counters.build(), length, firstId, groups, consumers, unacked);
  }

  private EntryId idOfEntry() {
    long values = redis.array();
    EntryId id = Ids.of(id());
    redis.skip(values - 1);
    return id;
  }

  private long expiryByTtl() {
    long nowMs = sendTimed("PTTL", key);
    long ttlMs = redis.integer();
    return ttlMs < 0 ? ttlMs : nowMs + ttlMs;
  }

  Cursor<CopiedConsumer> consumers(ByteString group) {
    List<CopiedConsumer> consumers = new ArrayList<>();
    long nowMs = sendTimed("XINFO", "CONSUMERS", key, group);
    for (long left = redis.array(); left > 0; left--) {
      CopiedConsumer.Builder consumer = CopiedConsumer.newBuilder();
      Long inactiveMs = null;
      for (long fields = redis.array(); fields > 0; fields -= 2) {
        switch (redis.text()) {
          case "name" -> consumer.setName(name("consumer"));
          case "idle" -> consumer.setSeenAtMs(timeOf(redis.integer(), nowMs));
          case "inactive" -> inactiveMs = redis.integer();
          default -> redis.skip(1);
        }
      }
      // Before Redis 7.2 a consumer has only the one time.
      consumer.setActiveAtMs(
          inactiveMs == null
              ? consumer.getSeenAtMs()
              : inactiveMs == -1 ? GroupConsumer.NEVER_ACTIVE : timeOf(inactiveMs, nowMs));
      consumers.add(consumer.build());
    }
    consumers.sort(Kind.CONSUMERS.order());
    return Cursor.over(consumers);
  }

  /** Returns the entries from one ID to another, both included. */
  Cursor<CopiedEntry> entries(EntryId from, EntryId to) {
    return new Pages<>(from, to) {
      private int nextCount = 1;
      private int largestBytes = 1;

      /** Redis builds a page whole, so the size of the entries so far decides how many it has. */
      @Override
      int ask(EntryId start) {
        int count = Math.max(1, Math.min(nextCount, PAGE_BYTES / largestBytes));
        nextCount = Math.min(8 * count, MAX_PAGE_ITEMS);
        largestBytes = 1;
        redis.send("XRANGE", key, start, to, "COUNT", count);
        return count;
      }

      @Override
      CopiedEntry read(MessageId id) {
        CopiedEntry entry = entry(id);
        largestBytes = Math.max(largestBytes, entry.getSerializedSize());
        return entry;
      }

      /** A missing key has no entries either, and must not pass for one that was emptied. */
      @Override
      void onShortPage() {
        if (redis.send("EXISTS", key).integer() == 0) {
          throw new RedisRefusal("ERR no such key");
        }
      }
    };
  }

  /** Returns the last entry that is not after an ID. */
  @Nullable CopiedEntry lastEntry(EntryId to) {
    if (redis.send("XREVRANGE", key, to, "-", "COUNT", 1).array() <= 0) {
      return null;
    }
    redis.array();
    return entry(id());
  }

  private CopiedEntry entry(MessageId id) {
    CopiedEntry.Builder entry = CopiedEntry.newBuilder().setId(id);
    long parts = redis.array();
    long room = MessageFields.MAX_FIELD_BYTES;
    for (long left = parts; left > 0; left--) {
      ByteString part = parts > 2L * MessageFields.MAX_FIELDS ? null : redis.bulk(room);
      if (part == null) {
        throw new StreamFailure(
            "Entry %s is over Sluice's limit of %d MiB or %d fields. Delete it at the source, and run the import again."
                .formatted(Ids.of(id), Limits.MAX_MESSAGE_BYTES >> 20, MessageFields.MAX_FIELDS));
      }
      room -= part.size();
      entry.addFields(part);
    }
    return entry.build();
  }

  Cursor<CopiedPending> pending(ByteString group) {
    return new Pages<>(EntryId.MIN, EntryId.MAX) {
      private long nowMs;

      @Override
      int ask(EntryId start) {
        nowMs = sendTimed("XPENDING", key, group, start, "+", MAX_PAGE_ITEMS);
        return MAX_PAGE_ITEMS;
      }

      @Override
      CopiedPending read(MessageId id) {
        CopiedPending.Builder pending = CopiedPending.newBuilder().setId(id);
        ByteString owner = name("consumer");
        long idleMs = redis.integer();
        // A consumer's name may be empty too, so only the idle time tells that XNACK gave it back.
        if (idleMs != -1 || !owner.isEmpty()) {
          pending.setConsumer(owner).setDeliveredAtMs(timeOf(idleMs, nowMs));
        }
        return pending.setDeliveries(redis.integer()).build();
      }
    };
  }

  /** Sends a command whose reply has ages, and returns the time at the source just before it. */
  private long sendTimed(Object... command) {
    redis.send("TIME").send(command).array();
    try {
      return Long.parseLong(redis.text()) * 1000 + Long.parseLong(redis.text()) / 1000;
    } catch (NumberFormatException e) {
      throw redis.malformed();
    }
  }

  private static long timeOf(long ageMs, long nowMs) {
    return Math.max(0, nowMs - ageMs);
  }

  private ByteString name(String kind) {
    ByteString name = redis.bulk(Limits.MAX_NAME_BYTES);
    if (name == null) {
      throw new StreamFailure(
          "A %s's name is over Sluice's limit of %d bytes.".formatted(kind, Limits.MAX_NAME_BYTES));
    }
    return name;
  }

  private MessageId id() {
    String text = redis.text();
    int dash = text.indexOf('-');
    try {
      return MessageId.newBuilder()
          .setMs(Long.parseUnsignedLong(text, 0, dash, 10))
          .setSeq(Long.parseUnsignedLong(text, dash + 1, text.length(), 10))
          .build();
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      throw redis.malformed();
    }
  }

  /** Reads items that begin with an ID straight from the socket, one at a time. */
  private abstract class Pages<T> implements Cursor<T> {
    private final EntryId to;
    private @Nullable EntryId from;
    private long left;
    private boolean isLastPage;

    Pages(EntryId from, EntryId to) {
      this.from = from;
      this.to = to;
    }

    /** Sends the command for a page, and returns how many items it asked for. */
    abstract int ask(EntryId start);

    abstract T read(MessageId id);

    void onShortPage() {}

    @Override
    public @Nullable T next() {
      if (left == 0 && !isLastPage && from != null && !from.isAfter(to)) {
        int asked = ask(from);
        left = Math.max(0, redis.array());
        isLastPage = left < asked;
      }
      if (left == 0) {
        if (isLastPage) {
          onShortPage();
        }
        return null;
      }
      left--;
      redis.array();
      MessageId id = id();
      from = Ids.of(id).next();
      return read(id);
    }
  }
}
