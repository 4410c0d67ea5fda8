package io.sluice.broker.resp;

import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;
import java.time.Instant;
import java.util.List;

/** FLUSHDB, FLUSHALL, TIME, WAIT, MEMORY USAGE, and two lists that monitoring tools ask for. */
final class ServerCommands {
  private ServerCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("flushdb", -1, (args, client) -> flush(List.of(client.keyspace()), args, client))
        .flags("write")
        .alsoIn("@keyspace", "@dangerous")
        .takes("[ASYNC|SYNC]")
        .does("Deletes every stream in this database.");
    table
        .add(
            "flushall",
            -1,
            (args, client) -> flush(client.engine().databases().all(), args, client))
        .flags("write")
        .alsoIn("@keyspace", "@dangerous")
        .takes("[ASYNC|SYNC]")
        .does("Deletes every stream in every database.");
    table
        .add("time", 1, ServerCommands::time)
        .flags("loading stale fast")
        .needs(Need.LOGIN)
        .does("Gives the server's time.");
    table
        .add("wait", 3, ServerCommands::waitForReplicas)
        .flags("blocking")
        .alsoIn("@connection")
        .takes("replicas milliseconds")
        .needs(Need.LOGIN)
        .does("Waits for replicas to have this connection's writes.");
    table.addParent("memory", "Reports on memory.");
    table
        .add("memory|usage", -3, ServerCommands::memoryUsage)
        .flags("readonly")
        .takes("key [SAMPLES count]", "RO")
        .needs(Right.MONITOR)
        .does("Gives the bytes that a stream takes.");
    table.addParent("latency", "Reports on the latency monitor.");
    table
        .add("latency|latest", 2, (args, client) -> client.out().array(0))
        .flags("admin noscript loading stale")
        .needs(Need.LOGIN)
        .does("Lists its events. It is always off, so there are none.");
    table.addParent("module", "Reports on modules.");
    table
        .add("module|list", 2, (args, client) -> client.out().array(0))
        .flags("admin noscript")
        .needs(Need.LOGIN)
        .does("Lists the modules, of which there are none.");
  }

  private static void flush(List<Keyspace> keyspaces, Arguments args, Client client) {
    if (args.count() > 2 || (args.count() == 2 && !args.is(1, "SYNC") && !args.is(1, "ASYNC"))) {
      throw RespError.syntax();
    }
    keyspaces.forEach(Keyspace::clear);
    client.out().ok();
  }

  private static void time(Arguments args, Client client) {
    Instant now = Instant.now();
    client.out().array(2);
    client.out().bulk(Long.toString(now.getEpochSecond()));
    client.out().bulk(Integer.toString(now.getNano() / 1000));
  }

  /** There are no replicas, so asking for some runs out the wait, as in a Redis with none. */
  private static void waitForReplicas(Arguments args, Client client) {
    long replicas = args.integer(1);
    long timeoutMs = args.timeoutMs(2, client.nowMs());
    BlockedCommand wait =
        new BlockedCommand(client) {
          @Override
          void replyEmpty() {
            client.out().integer(0);
          }
        };
    if (replicas <= 0) {
      wait.replyEmpty();
    } else {
      wait.block(timeoutMs);
    }
  }

  /** The figure is kept as the stream changes, so there is nothing to sample. */
  private static void memoryUsage(Arguments args, Client client) {
    for (int i = 3; i < args.count(); i += 2) {
      if (!args.isOption(i, "SAMPLES", 1) || args.integer(i + 1) < 0) {
        throw RespError.syntax();
      }
    }
    Stream stream = client.keyspace().get(args.name(2));
    if (stream == null) {
      client.out().nilBulk();
    } else {
      client.out().integer(stream.memoryBytes());
    }
  }
}
