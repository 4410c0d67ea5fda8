package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;

/** XLEN and XRANGE. */
final class RangeCommands {
  private final Keyspace keyspace;

  RangeCommands(Engine engine) {
    this.keyspace = engine.topics().keyspace();
  }

  void xlen(Arguments args, Client client) {
    Stream stream = keyspace.get(args.name(1));
    client.out().integer(stream == null ? 0 : stream.length());
  }

  void xrange(Arguments args, Client client) {
    EntryId start = Ids.rangeStart(args, 2);
    EntryId end = Ids.rangeEnd(args, 3);
    long count = Long.MAX_VALUE;
    for (int i = 4; i < args.count(); i += 2) {
      if (!args.is(i, "COUNT") || i + 1 == args.count()) {
        throw RespError.syntax();
      }
      count = args.integer(i + 1);
    }
    Stream stream = keyspace.get(args.name(1));
    RespWriter out = client.out();
    if (stream == null) {
      out.array(0);
    } else if (count <= 0) {
      out.nilArray();
    } else {
      int replyStart = out.length();
      long entries =
          Ranges.forward(
              stream,
              start,
              end,
              count,
              (entry, deliveryCount) -> {
                out.requireRoom(replyStart);
                out.entry(entry);
                return true;
              });
      out.wrapInArray(replyStart, entries);
    }
  }
}
