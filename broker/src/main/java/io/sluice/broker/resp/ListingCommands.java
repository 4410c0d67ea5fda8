package io.sluice.broker.resp;

import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Glob;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.user.Right;
import java.util.ArrayList;
import java.util.List;

/** SCAN, KEYS and DBSIZE. */
final class ListingCommands {
  private static final long DEFAULT_SCAN_COUNT = 10;

  private ListingCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("scan", -2, ListingCommands::scan)
        .flags("readonly")
        .takes("cursor [MATCH pattern] [COUNT count] [TYPE type]")
        .needs(Need.LOGIN)
        .does("Lists keys, a few at a time.");
    table
        .add("keys", 2, ListingCommands::keys)
        .flags("readonly")
        .alsoIn("@dangerous")
        .takes("pattern")
        .needs(Need.LOGIN)
        .does("Lists all the keys that match.");
    table
        .add(
            "dbsize", 1, (args, client) -> client.out().integer(client.keyspace().streams().size()))
        .flags("readonly fast")
        .needs(Need.everywhere(Right.MONITOR))
        .does("Counts the keys.");
  }

  private static void scan(Arguments args, Client client) {
    long cursor = args.unsigned(1, "ERR invalid cursor");
    long count = DEFAULT_SCAN_COUNT;
    String pattern = "*";
    boolean streams = true;
    for (int i = 2; i < args.count(); i += 2) {
      if (args.isOption(i, "COUNT", 1)) {
        count = args.integer(i + 1);
        if (count < 1) {
          throw RespError.syntax();
        }
      } else if (args.isOption(i, "MATCH", 1)) {
        pattern = args.text(i + 1);
      } else if (args.isOption(i, "TYPE", 1)) {
        streams = args.is(i + 1, "STREAM");
      } else {
        throw RespError.syntax();
      }
    }
    List<Name> keys = new ArrayList<>();
    long next = streams ? collect(client, cursor, count, pattern, keys) : 0;
    client.out().array(2);
    client.out().bulk(Long.toString(next));
    client.out().each(keys, client.out()::bulk);
  }

  private static void keys(Arguments args, Client client) {
    List<Name> keys = new ArrayList<>();
    collect(client, 0, Long.MAX_VALUE, args.text(1), keys);
    client.out().each(keys, client.out()::bulk);
  }

  private static long collect(
      Client client, long cursor, long count, String pattern, List<Name> keys) {
    Glob glob = new Glob(pattern);
    Access access = client.access();
    return client
        .keyspace()
        .scan(
            cursor,
            count,
            key -> {
              if (glob.matches(key) && access.allows(Right.MONITOR, key)) {
                keys.add(key);
              }
            });
  }
}
