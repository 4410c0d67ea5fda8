package io.sluice.bench;

import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol.Command;

/** One stream of small entries, whose four names and values come to 37 bytes. */
record FourFieldEntries(String key, int count) implements Dataset {
  @Override
  public void load(Server server) {
    try (Commands commands = server.connect()) {
      commands.callEach(
          count,
          Command.XADD,
          i -> Stream.concat(Stream.of(key, "*"), fields(i).stream()).toList());
    }
  }

  @Override
  public void check(Server server) {
    try (Commands commands = server.connect()) {
      commands.scan(
          key,
          count,
          (entry, i) ->
              Commands.requireEqual(
                  "An entry", fields(i), entry.fields().stream().map(Commands::text).toList()));
    }
  }

  private static List<String> fields(int index) {
    return List.of(
        "id", "o-" + (100_000_000 + index),
        "by", "u-" + (10_000 + index % 90_000),
        "is", index % 2 == 0 ? "paid" : "sent",
        "at", (1000 + index % 9000) + ".50");
  }
}
