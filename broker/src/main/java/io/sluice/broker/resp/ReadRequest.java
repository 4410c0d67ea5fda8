package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The arguments of XREAD or XREADGROUP, checked, and copied so that they outlive a wait. */
final class ReadRequest {
  static final long ABSENT = -1;

  /** Where in a stream to read. */
  enum Start {
    /** Above an ID. In a group, that reads the consumer's own pending entries. */
    AFTER_ID,
    /** {@code +}: the last entry alone. */
    LAST,
    /** {@code >}: what the group has not delivered. */
    UNDELIVERED
  }

  record Source(Name key, Start start, EntryId after) {}

  final List<Source> sources = new ArrayList<>();

  /** Null for XREAD. */
  @Nullable Name group;

  Name consumer = Name.EMPTY;

  /** The most entries from each stream. */
  long count = Long.MAX_VALUE;

  /** The most entries, and bytes, in the whole reply. */
  long maxCount = Long.MAX_VALUE;

  long maxBytes = Long.MAX_VALUE;
  long blockMs = ABSENT;
  long minIdleMs = ABSENT;
  boolean noAck;

  private final boolean inGroup;

  ReadRequest(Arguments args, boolean inGroup, Keyspace keyspace, long nowMs) {
    this.inGroup = inGroup;
    int index = 1;
    while (!args.isOption(index, "STREAMS", 1)) {
      index = readOption(args, index, nowMs);
    }
    int firstKey = index + 1;
    if ((args.count() - firstKey) % 2 != 0) {
      throw new RespError(
          "ERR Unbalanced '%s' list of streams: for each stream key an ID%s must be specified."
              .formatted(inGroup ? "xreadgroup" : "xread", inGroup ? " or '>'" : ", '+', or '$'"));
    }
    if (inGroup && group == null) {
      throw new RespError("ERR Missing GROUP option for XREADGROUP");
    }
    if (count != Long.MAX_VALUE && maxCount < count) {
      throw new RespError("ERR MAXCOUNT must be greater than or equal to COUNT");
    }
    int streams = (args.count() - firstKey) / 2;
    if (streams > Arguments.MAX_KEYS) {
      throw RespError.overLimit("ERR a read may name at most " + Arguments.MAX_KEYS + " streams");
    }
    for (int i = firstKey; i < firstKey + streams; i++) {
      sources.add(source(args.name(i), args, i + streams, keyspace));
    }
  }

  /** Returns the request's group in a stream. Call this for XREADGROUP only. */
  Group groupIn(Keyspace keyspace, Name key) {
    Name name = Objects.requireNonNull(group);
    Group found = keyspace.group(key, name);
    if (found == null) {
      throw RespError.noKeyOrGroup(key, name, " in XREADGROUP with GROUP option");
    }
    return found;
  }

  private int readOption(Arguments args, int index, long nowMs) {
    int value = index + 1;
    if (args.isOption(index, "COUNT", 1)) {
      long asked = args.integer(value);
      count = asked > 0 ? asked : Long.MAX_VALUE;
    } else if (args.isOption(index, "BLOCK", 1)) {
      blockMs = args.timeoutMs(value, nowMs);
    } else if (args.isOption(index, "GROUP", 2)) {
      requireGroupRead("GROUP");
      group = args.name(value);
      consumer = args.name(++value);
    } else if (args.isOption(index, "NOACK", 0)) {
      requireGroupRead("NOACK");
      noAck = true;
      return value;
    } else if (args.isOption(index, "CLAIM", 1)) {
      requireGroupRead("CLAIM");
      minIdleMs = args.integer(value, "ERR min-idle-time is not an integer or out of range");
      if (minIdleMs < 0) {
        throw new RespError("ERR min-idle-time must be a positive integer");
      }
    } else if (args.isOption(index, "MAXCOUNT", 1)) {
      maxCount = args.positive(value, "ERR MAXCOUNT must be a positive integer");
    } else if (args.isOption(index, "MAXSIZE", 1)) {
      maxBytes = args.positive(value, "ERR MAXSIZE must be a positive integer");
    } else {
      throw RespError.syntax();
    }
    return value + 1;
  }

  private void requireGroupRead(String option) {
    if (!inGroup) {
      throw new RespError(
          "ERR The %s option is only supported by XREADGROUP. You called XREAD instead."
              .formatted(option));
    }
  }

  private Source source(Name key, Arguments args, int id, Keyspace keyspace) {
    if (inGroup) {
      groupIn(keyspace, key);
    }
    if (args.is(id, ">")) {
      if (!inGroup) {
        throw new RespError(
            "ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group>"
                + " <consumer> option.");
      }
      return new Source(key, Start.UNDELIVERED, EntryId.MIN);
    }
    if (!args.is(id, "$") && !args.is(id, "+")) {
      return new Source(key, Start.AFTER_ID, Ids.exact(args, id));
    }
    if (inGroup) {
      throw new RespError(
          ("ERR The %1$s ID is meaningless in the context of XREADGROUP: you want to read the"
                  + " history of this consumer by specifying a proper ID, or use the > ID to get"
                  + " new messages. The %1$s ID would just return an empty result set.")
              .formatted(args.quote(id)));
    }
    if (args.is(id, "+")) {
      return new Source(key, Start.LAST, EntryId.MIN);
    }
    Stream stream = keyspace.get(key);
    return new Source(key, Start.AFTER_ID, stream == null ? EntryId.MIN : stream.lastId());
  }
}
