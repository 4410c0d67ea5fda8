package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.user.Right;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** INFO: those of Redis's fields that have a true value here. */
final class InfoCommand {
  private static final Set<String> EVERY_SECTION = Set.of("DEFAULT", "ALL", "EVERYTHING");

  private static final String KEYSPACE = "Keyspace";

  private final Engine engine;
  private final Clients clients;
  private final IntSupplier port;
  private final long startedAtMs;
  private final String runId;

  /** Receives the fields of a section. */
  @FunctionalInterface
  private interface Fields {
    void put(String name, Object value);
  }

  private final Map<String, Consumer<Fields>> sections = new LinkedHashMap<>();

  InfoCommand(Engine engine, Clients clients, IntSupplier port) {
    this.engine = engine;
    this.clients = clients;
    this.port = port;
    this.startedAtMs = engine.nowMs();
    byte[] random = new byte[20];
    new SplittableRandom().nextBytes(random);
    this.runId = HexFormat.of().formatHex(random);
    sections.put("Server", this::server);
    sections.put("Clients", this::clients);
    sections.put("Memory", this::memory);
    sections.put("Persistence", InfoCommand::persistence);
    sections.put("Stats", this::stats);
    sections.put("Replication", InfoCommand::replication);
    sections.put("Modules", fields -> {});
    sections.put("Cluster", fields -> fields.put("cluster_enabled", 0));
    sections.put(KEYSPACE, this::keyspace);
  }

  void addTo(CommandTable.Section table) {
    table
        .add("info", -1, this::info)
        .flags("loading stale")
        .alsoIn("@dangerous")
        .takes("[section...]")
        .needs(Need.LOGIN)
        .does("Gives the server's state and counters.");
  }

  private void info(Arguments args, Client client) {
    Set<String> asked =
        IntStream.range(1, args.count())
            .mapToObj(args::keyword)
            .filter(this::isSection)
            .collect(Collectors.toSet());
    boolean all = asked.isEmpty() || !Collections.disjoint(asked, EVERY_SECTION);
    boolean seesAllKeys = client.access().allowsEverywhere(Right.MONITOR);
    StringBuilder text = new StringBuilder();
    sections.forEach(
        (title, section) -> {
          if (all || asked.contains(title.toUpperCase(Locale.ROOT))) {
            text.append(text.isEmpty() ? "# " : "\r\n# ").append(title).append("\r\n");
            if (seesAllKeys || !title.equals(KEYSPACE)) {
              section.accept(
                  (name, value) -> text.append(name).append(':').append(value).append("\r\n"));
            }
          }
        });
    client.out().verbatim(text.toString());
  }

  private boolean isSection(String word) {
    return EVERY_SECTION.contains(word)
        || sections.keySet().stream().anyMatch(word::equalsIgnoreCase);
  }

  private void server(Fields fields) {
    Duration uptime = Duration.ofMillis(Math.max(0, engine.nowMs() - startedAtMs));
    String version = InfoCommand.class.getPackage().getImplementationVersion();
    fields.put("redis_version", ConnectionCommands.REDIS_VERSION);
    fields.put("sluice_version", Objects.requireNonNullElse(version, "unpackaged"));
    fields.put("redis_mode", "standalone");
    fields.put("os", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
    fields.put("process_id", ProcessHandle.current().pid());
    fields.put("run_id", runId);
    fields.put("tcp_port", port.getAsInt());
    fields.put("server_time_usec", engine.nowMs() * 1000);
    fields.put("uptime_in_seconds", uptime.toSeconds());
    fields.put("uptime_in_days", uptime.toDays());
  }

  private void clients(Fields fields) {
    Collection<Client> all = clients.all();
    fields.put("connected_clients", all.size());
    fields.put("maxclients", engine.limits().connections());
    fields.put("blocked_clients", all.stream().filter(each -> each.blocked != null).count());
    fields.put("watching_clients", all.stream().filter(each -> each.watchedKeys() > 0).count());
    fields.put("total_watched_keys", engine.watches().watchedKeys());
  }

  private void memory(Fields fields) {
    putSize("used_memory", engine.budget().usedBytes(), fields);
    putSize("maxmemory", engine.budget().limitBytes(), fields);
    fields.put("maxmemory_policy", "noeviction");
  }

  /** A port opens only after recovery, and a failed write stops the broker. */
  private static void persistence(Fields fields) {
    fields.put("loading", 0);
    fields.put("async_loading", 0);
    fields.put("rdb_bgsave_in_progress", 0);
    fields.put("aof_enabled", 1);
    fields.put("aof_rewrite_in_progress", 0);
    fields.put("aof_last_write_status", "ok");
  }

  private void stats(Fields fields) {
    fields.put("total_connections_received", clients.everConnected());
    fields.put("total_commands_processed", clients.commandsRun);
    fields.put("total_net_input_bytes", clients.bytesReceived);
    fields.put("total_net_output_bytes", clients.bytesSent);
    fields.put("rejected_connections", clients.refusedConnections);
    fields.put("expired_keys", engine.databases().expiredKeys());
    fields.put("evicted_keys", 0);
    fields.put("evicted_clients", clients.evictions);
    fields.put("total_error_replies", clients.errorReplies);
  }

  private static void replication(Fields fields) {
    fields.put("role", "master");
    fields.put("connected_slaves", 0);
  }

  private void keyspace(Fields fields) {
    for (Keyspace keyspace : engine.databases().all()) {
      int keys = keyspace.streams().size();
      if (keys > 0) {
        fields.put(
            "db" + keyspace.database(),
            "keys="
                + keys
                + ",expires="
                + keyspace.expiringCount()
                + ",avg_ttl="
                + keyspace.meanTtlMs());
      }
    }
  }

  private static void putSize(String name, long bytes, Fields fields) {
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    double scaled = bytes / Math.pow(1024, power);
    fields.put(name, bytes);
    fields.put(
        name + "_human",
        power == 0
            ? bytes + "B"
            : String.format(Locale.ROOT, "%.2f%c", scaled, "BKMGTPE".charAt(power)));
  }
}
