package io.sluice.broker.resp;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.EntryVisitor;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;

/** XLEN, XRANGE and XREVRANGE. */
final class RangeCommands {
  private RangeCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xlen", 2, RangeCommands::xlen)
        .flags("readonly fast")
        .takes("key", "RO")
        .needs(Right.MONITOR)
        .does("Counts the entries.");
    table
        .add("xrange", -4, (args, client) -> range(args, client, false))
        .flags("readonly")
        .takes("key start end [COUNT count]", "RO access")
        .needs(Right.CONSUME)
        .does("Reads entries, oldest first.");
    table
        .add("xrevrange", -4, (args, client) -> range(args, client, true))
        .flags("readonly")
        .takes("key end start [COUNT count]", "RO access")
        .needs(Right.CONSUME)
        .does("Reads entries, newest first.");
  }

  /** Returns a visitor that writes every entry, or refuses if the reply cannot hold them. */
  static EntryVisitor writingAll(RespWriter out) {
    return (entry, deliveryCount) -> {
      out.requireRoom();
      out.entry(entry);
      return true;
    };
  }

  private static void xlen(Arguments args, Client client) {
    Stream stream = client.keyspace().get(args.name(1));
    client.out().integer(stream == null ? 0 : stream.length());
  }

  private static void range(Arguments args, Client client, boolean reverse) {
    EntryId low = Ids.rangeStart(args, reverse ? 3 : 2);
    EntryId high = Ids.rangeEnd(args, reverse ? 2 : 3);
    long count = Long.MAX_VALUE;
    for (int i = 4; i < args.count(); i += 2) {
      if (!args.isOption(i, "COUNT", 1)) {
        throw RespError.syntax();
      }
      count = args.integer(i + 1);
    }
    Stream stream = client.keyspace().get(args.name(1));
    RespWriter out = client.out();
    if (stream == null) {
      out.array(0);
    } else if (count <= 0) {
      out.nilArray();
    } else {
      Prefetch prefetch = client.prefetch();
      (reverse
              ? prefetch.backward(stream, low, high, count)
              : prefetch.forward(stream, low, high, count))
          .load();
      int start = out.length();
      out.wrapInArray(
          start,
          reverse
              ? Ranges.backward(stream, low, high, count, writingAll(out))
              : Ranges.forward(stream, low, high, count, writingAll(out)));
    }
  }
}
