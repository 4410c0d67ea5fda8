package io.sluice.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Protocol.Command;

/** A group's pending entries, in a stream that was filled by pipelined XADDs. */
final class PendingEntries implements Dataset {
  private static final String GROUP = "g";

  /** How the entries come to be pending. */
  enum Delivery {
    IN_HUNDREDS(100, 1),
    ALONE(1, 1),
    /** Leaves no two pending entries adjacent, in far fewer commands than {@link #ALONE}. */
    EVERY_OTHER_ACKED(1000, 2);

    final int batchEntries;
    final int entriesPerPending;

    Delivery(int batchEntries, int entriesPerPending) {
      this.batchEntries = batchEntries;
      this.entriesPerPending = entriesPerPending;
    }
  }

  private final String key;
  private final int count;
  private final Delivery delivery;
  private final PayloadEntries stream;

  /** Of the IDs that were left pending, in order. */
  private long digest;

  PendingEntries(String key, int count, Delivery delivery, PayloadPool payloads) {
    this.key = key;
    this.count = count;
    this.delivery = delivery;
    stream = new PayloadEntries(key, count * delivery.entriesPerPending, payloads);
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public void prepare(Server server) throws IOException {
    stream.load(server);
  }

  /** Two consumers take turns, or else deliveries in the same millisecond could share a run. */
  @Override
  public void load(Server server) {
    int batch = delivery.batchEntries;
    try (Commands reads = server.connect();
        Commands acks = server.connect()) {
      reads.expect("OK", Command.XGROUP, "CREATE", key, GROUP, 0);
      reads.callEach(
          (stream.count() + batch - 1) / batch,
          Command.XREADGROUP,
          i -> List.of("GROUP", GROUP, "c" + i % 2, "COUNT", batch, "STREAMS", key, ">"),
          (reply, i) -> settle(Commands.delivered(reply), i * batch, acks));
    }
  }

  private void settle(List<Commands.Entry> entries, int firstSequence, Commands acks) {
    List<Object> ack = new ArrayList<>(List.of(key, GROUP));
    for (int i = 0; i < entries.size(); i++) {
      entries.get(i).requirePayload(stream.payloads(), firstSequence + i);
      if (i % delivery.entriesPerPending == 0) {
        digest = extend(digest, entries.get(i).id());
      } else {
        ack.add(entries.get(i).id());
      }
    }
    if (ack.size() > 2) {
      acks.expect(ack.size() - 2, Command.XACK, ack.toArray());
    }
  }

  @Override
  public void check(Server server) {
    long found = 0;
    try (Commands commands = server.connect()) {
      commands.expect(stream.count(), Command.XLEN, key);
      commands.expectPending(count, key, GROUP);
      String last = "0-0";
      for (int listed = 0; listed < count; listed += Commands.PIPELINE_DEPTH) {
        Object page =
            commands.call(Command.XPENDING, key, GROUP, "(" + last, "+", Commands.PIPELINE_DEPTH);
        for (Object row : (List<?>) page) {
          last = Commands.text(((List<?>) row).get(0));
          found = extend(found, last);
        }
      }
    }
    Commands.requireEqual("The digest of the pending IDs", digest, found);
  }

  private static long extend(long digest, String id) {
    return digest * 1_000_003 + id.hashCode();
  }
}
