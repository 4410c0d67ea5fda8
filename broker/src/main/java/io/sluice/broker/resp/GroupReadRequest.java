package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of XREADGROUP, checked, and copied out of the input so that they outlive a wait.
 *
 * @param blockMs how long to wait: 0 for ever, {@link #NO_WAIT} not at all
 */
record GroupReadRequest(
    Name consumer, List<Source> sources, long count, long blockMs, boolean noAck) {

  static final long NO_WAIT = -1;

  private static final String UNBALANCED =
      "ERR Unbalanced 'xreadgroup' list of streams: for each stream key an ID or '>' must be"
          + " specified.";

  /**
   * One stream to read.
   *
   * @param historyAfter null to read new entries
   */
  record Source(Group group, @Nullable EntryId historyAfter) {}

  static GroupReadRequest parse(Arguments args, Keyspace keyspace, long nowMs) {
    int groupIndex = 0;
    long count = 0;
    long blockMs = NO_WAIT;
    boolean noAck = false;
    int index = 1;
    for (; index >= args.count() - 1 || !args.is(index, "STREAMS"); index++) {
      int following = args.count() - index - 1;
      if (following >= 1 && args.is(index, "BLOCK")) {
        blockMs = timeout(args, ++index, nowMs);
      } else if (following >= 1 && args.is(index, "COUNT")) {
        count = args.integer(++index);
      } else if (following >= 2 && args.is(index, "GROUP")) {
        groupIndex = index + 1;
        index += 2;
      } else if (following >= 0 && args.is(index, "NOACK")) {
        noAck = true;
      } else {
        throw RespError.syntax();
      }
    }
    int firstKey = index + 1;
    if ((args.count() - firstKey) % 2 != 0) {
      throw new RespError(UNBALANCED);
    }
    if (groupIndex == 0) {
      throw new RespError("ERR Missing GROUP option for XREADGROUP");
    }
    return new GroupReadRequest(
        args.name(groupIndex + 1),
        sources(args, firstKey, args.name(groupIndex), keyspace),
        count > 0 ? count : Long.MAX_VALUE,
        blockMs,
        noAck);
  }

  static RespError noGroup(Name key, Name group) {
    return RespError.noGroup(key, group, " in XREADGROUP with GROUP option");
  }

  private static long timeout(Arguments args, int index, long nowMs) {
    long timeoutMs = args.integer(index, "ERR timeout is not an integer or out of range");
    if (timeoutMs < 0) {
      throw new RespError("ERR timeout is negative");
    }
    if (timeoutMs > Long.MAX_VALUE - nowMs) {
      throw new RespError("ERR timeout is out of range");
    }
    return timeoutMs;
  }

  private static List<Source> sources(
      Arguments args, int firstKey, Name groupName, Keyspace keyspace) {
    int streams = (args.count() - firstKey) / 2;
    List<Source> sources = new ArrayList<>(streams);
    for (int key = firstKey; key < firstKey + streams; key++) {
      Group group = keyspace.group(args.name(key), groupName);
      if (group == null) {
        throw noGroup(args.name(key), groupName);
      }
      int id = key + streams;
      if (args.is(id, "$") || args.is(id, "+")) {
        throw new RespError(
            ("ERR The %1$s ID is meaningless in the context of XREADGROUP: you want to read the"
                    + " history of this consumer by specifying a proper ID, or use the > ID to get"
                    + " new messages. The %1$s ID would just return an empty result set.")
                .formatted(args.quote(id)));
      }
      sources.add(new Source(group, args.is(id, ">") ? null : Ids.exact(args, id)));
    }
    return sources;
  }
}
