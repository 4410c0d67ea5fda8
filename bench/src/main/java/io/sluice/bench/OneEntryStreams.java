package io.sluice.bench;

import java.util.List;
import redis.clients.jedis.Protocol.Command;

/** Many streams of one entry each. */
record OneEntryStreams(String prefix, int count, PayloadPool payloads) implements Dataset {
  @Override
  public void load(Server server) {
    try (Commands commands = server.connect()) {
      commands.callEach(count, Command.XADD, i -> List.of(key(i), "*", "v", payloads.payload(i)));
    }
  }

  @Override
  public void check(Server server) {
    try (Commands commands = server.connect()) {
      commands.callEach(
          count,
          Command.XRANGE,
          i -> List.of(key(i), "-", "+"),
          (reply, i) -> {
            List<Commands.Entry> entries = Commands.entries(reply);
            Commands.requireEqual("The length of " + key(i), 1, entries.size());
            entries.get(0).requirePayload(payloads, i);
          });
    }
  }

  private String key(int index) {
    return prefix + ":" + index;
  }
}
