package io.sluice.broker.stream;

import io.sluice.broker.stream.Deletions.AckedDeletion;
import io.sluice.broker.stream.Deletions.Fate;
import io.sluice.broker.testing.RedisServer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import redis.clients.jedis.exceptions.JedisDataException;

/** Performs the operations as commands on one key of a real Redis. */
final class RedisStream implements StreamOperations {
  private static final String KEY = "s";
  private static final Map<String, IdRefusal> REFUSALS =
      Map.of(
          "must be greater than 0-0", IdRefusal.ZERO,
          "exhausted the last possible ID", IdRefusal.EXHAUSTED,
          "XADD is equal or smaller", IdRefusal.NOT_ABOVE_LAST,
          "smaller than the provided max_deleted", IdRefusal.BELOW_GIVEN_MAX_DELETED,
          "smaller than current max_deleted", IdRefusal.BELOW_MAX_DELETED,
          "XSETID is smaller than the target stream top", IdRefusal.BELOW_TOP_ENTRY,
          "smaller than the target stream length", IdRefusal.ADDED_BELOW_LENGTH);

  private final RedisServer redis;

  /** Starts with an empty stream whose nodes are cut by their number of entries alone. */
  RedisStream(RedisServer redis, int nodeEntries) {
    this.redis = redis;
    redis.call("DEL", KEY);
    redis.call("CONFIG", "SET", "stream-node-max-entries", nodeEntries, "stream-node-max-bytes", 0);
    redis.call("XGROUP", "CREATE", KEY, "maker", 0, "MKSTREAM");
    redis.call("XGROUP", "DESTROY", KEY, "maker");
  }

  @Override
  public IdRefusal append(EntryId first, List<List<String>> entries) {
    return refusalOf(
        () -> {
          for (int i = 0; i < entries.size(); i++) {
            redis.call("XADD", KEY, first.plus(i), entries.get(i));
          }
        });
  }

  @Override
  public EntryId appendWithin(long ms, List<String> fields) {
    try {
      return id(redis.call("XADD", KEY, Long.toUnsignedString(ms) + "-*", fields));
    } catch (JedisDataException refused) {
      return null;
    }
  }

  @Override
  public Fate delete(EntryId id, References references) {
    return fate(redis.call("XDELEX", KEY, word(references), "IDS", 1, id));
  }

  @Override
  public AckedDeletion ackAndDelete(String group, EntryId id, References references) {
    Object length = redis.call("XLEN", KEY);
    Fate fate = fate(redis.call("XACKDEL", KEY, group, word(references), "IDS", 1, id));
    return new AckedDeletion(fate, !length.equals(redis.call("XLEN", KEY)));
  }

  @Override
  public long ack(String group, EntryId first, int count) {
    return (long)
        redis.call("XACK", KEY, group, IntStream.range(0, count).mapToObj(first::plus).toList());
  }

  @Override
  public boolean nack(String group, EntryId id, NackKind kind, long newCount, boolean force) {
    boolean setsCount = kind == NackKind.SET_COUNT;
    return redis
        .call(
            "XNACK",
            KEY,
            group,
            setsCount ? NackKind.FAIL : kind,
            "IDS",
            1,
            id,
            when(setsCount, "RETRYCOUNT", newCount),
            when(force, "FORCE"))
        .equals(1L);
  }

  @Override
  public long trim(Trim trim) {
    boolean byLength = trim.minId() == null;
    return (long)
        redis.call(
            "XTRIM",
            KEY,
            byLength ? "MAXLEN" : "MINID",
            trim.approximate() ? "~" : "=",
            byLength ? trim.maxLength() : trim.minId(),
            when(trim.approximate(), "LIMIT", trim.limit() == Trim.NO_LIMIT ? 0 : trim.limit()),
            word(trim.references()));
  }

  @Override
  public IdRefusal setId(EntryId last, OptionalLong added, EntryId maxDeleted) {
    return refusalOf(
        () ->
            redis.call(
                "XSETID",
                KEY,
                last,
                when(added.isPresent(), "ENTRIESADDED", added.orElse(0)),
                "MAXDELETEDID",
                maxDeleted));
  }

  @Override
  public Outcome range(EntryId low, EntryId high, boolean backward, Take take) {
    return entries(
        backward
            ? redis.call("XREVRANGE", KEY, high, low, "COUNT", take.count())
            : redis.call("XRANGE", KEY, low, high, "COUNT", take.count()));
  }

  @Override
  public boolean createGroup(String group, EntryId position, long entriesRead) {
    try {
      return redis
          .call("XGROUP", "CREATE", KEY, group, position, "ENTRIESREAD", entriesRead)
          .equals("OK");
    } catch (JedisDataException taken) {
      return false;
    }
  }

  @Override
  public boolean destroyGroup(String group) {
    return redis.call("XGROUP", "DESTROY", KEY, group).equals(1L);
  }

  @Override
  public void moveTo(String group, EntryId position, long entriesRead) {
    redis.call("XGROUP", "SETID", KEY, group, position, "ENTRIESREAD", entriesRead);
  }

  @Override
  public long deleteConsumer(String group, String consumer) {
    return (long) redis.call("XGROUP", "DELCONSUMER", KEY, group, consumer);
  }

  @Override
  public Outcome readNew(Caller caller, Take take, boolean noAck, long dueAtMs) {
    return readGroup(caller, take, noAck, ">");
  }

  @Override
  public Outcome readHistory(Caller caller, EntryId after, Take take) {
    return readGroup(caller, take, false, after);
  }

  private Outcome readGroup(Caller caller, Take take, boolean noAck, Object from) {
    Object reply =
        redis.call(
            "XREADGROUP",
            "GROUP",
            caller.group(),
            caller.consumer(),
            "COUNT",
            take.count(),
            when(noAck, "NOACK"),
            "STREAMS",
            KEY,
            from);
    return entries(reply == null ? List.of() : at(at(reply, 0), 1));
  }

  @Override
  public Outcome claim(Caller caller, List<EntryId> ids, ClaimTerms terms, int accepted) {
    Object reply =
        redis.call(
            "XCLAIM",
            KEY,
            caller.group(),
            caller.consumer(),
            terms.minIdleMs(),
            ids,
            "IDLE",
            caller.nowMs() - terms.deliveredAtMs(),
            when(terms.newCount().isPresent(), "RETRYCOUNT", terms.newCount().orElse(0)),
            when(terms.force(), "FORCE"),
            when(!terms.countsAsDelivery(), "JUSTID"));
    return new Outcome(ids(reply), null);
  }

  @Override
  public Outcome autoClaim(Caller caller, EntryId start, Take take, ClaimTerms terms) {
    Object reply =
        redis.call(
            "XAUTOCLAIM",
            KEY,
            caller.group(),
            caller.consumer(),
            terms.minIdleMs(),
            start,
            "COUNT",
            take.count(),
            when(!terms.countsAsDelivery(), "JUSTID"));
    EntryId next = id(at(reply, 0));
    return new Outcome(
        Arrays.asList(next.equals(EntryId.MIN) ? null : next, ids(at(reply, 1)), ids(at(reply, 2))),
        null);
  }

  @Override
  public Outcome state() {
    StateRows rows = new StateRows();
    Object info = redis.call("XINFO", "STREAM", KEY);
    rows.counters(
        (long) field(info, "length"),
        id(field(info, "last-generated-id")),
        id(field(info, "max-deleted-entry-id")),
        (long) field(info, "entries-added"));
    rows.ends(id(field(info, "first-entry")), id(field(info, "last-entry")));
    rows.entries(range(EntryId.MIN, EntryId.MAX, false, Take.ALL));
    for (Object group : list(redis.call("XINFO", "GROUPS", KEY))) {
      String name = (String) field(group, "name");
      rows.group(
          name,
          id(field(group, "last-delivered-id")),
          field(group, "entries-read") instanceof Long read ? read : Group.UNKNOWN_READ_COUNT);
      Object summary = redis.call("XPENDING", KEY, name);
      rows.pendingSummary((long) at(summary, 0), id(at(summary, 1)), id(at(summary, 2)));
      for (Object consumer : list(redis.call("XINFO", "CONSUMERS", KEY, name))) {
        rows.consumer((String) field(consumer, "name"), (long) field(consumer, "pending"), 0);
      }
      for (Object held : list(redis.call("XPENDING", KEY, name, "-", "+", Integer.MAX_VALUE))) {
        rows.pending(id(held), (String) at(held, 1), (long) at(held, 3), 0, 0);
      }
    }
    return rows.outcome();
  }

  private static IdRefusal refusalOf(Runnable command) {
    try {
      command.run();
      return null;
    } catch (JedisDataException e) {
      return REFUSALS.keySet().stream()
          .filter(e.getMessage()::contains)
          .findAny()
          .map(REFUSALS::get)
          .orElseThrow(() -> e);
    }
  }

  private static List<Object> when(boolean wanted, Object... words) {
    return wanted ? List.of(words) : List.of();
  }

  private static String word(References references) {
    return switch (references) {
      case KEEP -> "KEEPREF";
      case DELETE -> "DELREF";
      case ONLY_IF_ACKED -> "ACKED";
    };
  }

  private static Fate fate(Object reply) {
    return Map.of(-1L, Fate.MISSING, 1L, Fate.DELETED, 2L, Fate.STILL_REFERENCED)
        .get((Long) at(reply, 0));
  }

  private static Outcome entries(Object reply) {
    return new Outcome(
        list(reply).stream().map(entry -> Arrays.asList(id(entry), at(entry, 1))).toList(), null);
  }

  private static List<EntryId> ids(Object reply) {
    return list(reply).stream().map(RedisStream::id).toList();
  }

  /** Reads an ID that stands alone or begins a list. */
  private static EntryId id(Object reply) {
    return reply == null
        ? null
        : Examples.id((String) (reply instanceof List ? at(reply, 0) : reply));
  }

  private static Object field(Object pairs, String name) {
    return at(pairs, list(pairs).indexOf(name) + 1);
  }

  private static Object at(Object reply, int index) {
    return list(reply).get(index);
  }

  private static List<?> list(Object reply) {
    return (List<?>) reply;
  }
}
