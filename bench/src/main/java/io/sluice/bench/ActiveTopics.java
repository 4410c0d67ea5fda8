package io.sluice.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Protocol.Command;

/** Many topics, each with a group that keeps up. Every {@link #load} gives each a few more. */
final class ActiveTopics implements Dataset {
  private static final int ENTRIES_PER_LAP = 10;
  private static final String GROUP = "g";

  private final int count;
  private final PayloadPool payloads;
  private int entriesPerTopic;

  ActiveTopics(int count, PayloadPool payloads) {
    this.count = count;
    this.payloads = payloads;
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public void prepare(Server server) {
    try (Commands commands = server.connect()) {
      commands.callEach(
          count, Command.XGROUP, topic -> List.of("CREATE", key(topic), GROUP, 0, "MKSTREAM"));
    }
  }

  @Override
  public void load(Server server) {
    int first = entriesPerTopic;
    List<List<String>> acks = new ArrayList<>();
    try (Commands commands = server.connect()) {
      commands.callEach(
          count * ENTRIES_PER_LAP,
          Command.XADD,
          i -> List.of(key(i % count), "*", "v", payloads.payload(first * count + i)));
      commands.callEach(
          count,
          Command.XREADGROUP,
          ActiveTopics::readNew,
          (reply, topic) -> {
            List<Commands.Entry> entries = Commands.delivered(reply);
            requireEntries(topic, first, ENTRIES_PER_LAP, entries);
            acks.add(
                Stream.concat(
                        Stream.of(key(topic), GROUP), entries.stream().map(Commands.Entry::id))
                    .toList());
          });
      commands.callEach(
          count,
          Command.XACK,
          acks::get,
          (reply, topic) -> Commands.requireEqual("XACK", ENTRIES_PER_LAP, reply));
    }
    entriesPerTopic += ENTRIES_PER_LAP;
  }

  @Override
  public void check(Server server) {
    try (Commands commands = server.connect()) {
      for (int i = 0; i < count; i++) {
        int topic = i;
        commands.scan(
            key(topic),
            entriesPerTopic,
            (entry, position) -> entry.requirePayload(payloads, position * count + topic));
        commands.expectPending(0, key(topic), GROUP);
      }
      commands.callEach(
          count,
          Command.XREADGROUP,
          ActiveTopics::readNew,
          (reply, topic) -> requireEntries(topic, 0, 0, Commands.delivered(reply)));
    }
  }

  private void requireEntries(int topic, int first, int expected, List<Commands.Entry> entries) {
    Commands.requireEqual("The number of new entries in " + key(topic), expected, entries.size());
    for (int i = 0; i < expected; i++) {
      entries.get(i).requirePayload(payloads, (first + i) * count + topic);
    }
  }

  private static List<?> readNew(int topic) {
    return List.of("GROUP", GROUP, "c", "STREAMS", key(topic), ">");
  }

  private static String key(int topic) {
    return "topic:" + topic;
  }
}
