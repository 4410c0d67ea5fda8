package io.sluice.bench;

import io.sluice.bench.RedisServer.Persistence;
import io.sluice.client.Admin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClient;
import redis.clients.jedis.Protocol.Command;

/** How soon a server answers, after kill -9 and on an empty directory. */
final class RestartTrial {
  private static final String LARGER = "sluice-4x";
  private static final String RDB = "redis-rdb";
  private static final String AOF = "redis-aof";
  private static final String KAFKA = "kafka";

  private static final int ENTRIES = 10_000_000;
  private static final int LARGER_FACTOR = 4;
  private static final int LOAD_CONNECTIONS = 8;
  private static final String KEY = "s";
  private static final Duration IDLE_TIME = Duration.ofSeconds(2);

  private record Loaded(Server server, int entries, List<Double> seconds) {}

  /** The start-ups of one contender. */
  private record Starts(String contender, List<Double> seconds, List<Double> idleMiB) {
    Starts(String contender) {
      this(contender, new ArrayList<>(), new ArrayList<>());
    }

    void add(ChildProcess justAnswered, AutoCloseable client) throws Exception {
      seconds.add(justAnswered.ageSeconds());
      client.close();
      Thread.sleep(IDLE_TIME.toMillis());
      idleMiB.add(justAnswered.residentMiB());
      justAnswered.kill();
    }
  }

  private RestartTrial() {}

  static Trial trial() {
    return new Trial(
        "restart",
        List.of(SluiceServer.NAME, LARGER, RDB, AOF, KAFKA),
        List.of(
            new Trial.Case("killed", RestartTrial::killed),
            new Trial.Case("empty", RestartTrial::empty)));
  }

  private static void killed(Workspace workspace, Options options, Figures figures)
      throws Exception {
    int entries = options.scaled(ENTRIES);
    List<Loaded> all = new ArrayList<>();
    for (Server server :
        List.of(
            Server.sluice(workspace, SluiceServer.NAME, Map.of()),
            Server.sluice(workspace, LARGER, Map.of()),
            Server.redis(workspace, RDB, Persistence.NONE),
            Server.redis(workspace, AOF, Persistence.ALWAYS))) {
      if (options.includes(server.name)) {
        int factor = server.name.equals(LARGER) ? LARGER_FACTOR : 1;
        all.add(loadAndKill(server, factor * entries, new PayloadPool(options.valueBytes)));
      }
    }
    Settling.writeDirtyPages();
    for (int round = 0; round < options.rounds(); round++) {
      for (int turn = 0; turn < all.size(); turn++) {
        Loaded each = all.get((round + turn) % all.size());
        each.seconds().add(each.server().start(each.entries(), Command.XLEN, KEY));
        each.server().process().kill();
      }
    }
    for (Loaded each : all) {
      figures.put(each.server().name, "entries", each.entries());
      figures.put(each.server().name, "restartSeconds", Quantiles.of(each.seconds()).median());
      figures.put(each.server().name, "slowestRestartSeconds", Quantiles.of(each.seconds()).max());
    }
    figures.compare("restartSeconds");
  }

  private static Loaded loadAndKill(Server server, int entries, PayloadPool payloads)
      throws Exception {
    server.start();
    server.fill(KEY, entries, payloads, LOAD_CONNECTIONS);
    if (server.name.equals(RDB)) {
      try (Commands commands = server.connect()) {
        commands.expect("OK", Command.SAVE);
      }
    }
    server.process().kill();
    return new Loaded(server, entries, new ArrayList<>());
  }

  private static void empty(Workspace workspace, Options options, Figures figures)
      throws Exception {
    Starts sluice = new Starts(SluiceServer.NAME);
    Starts kafka = new Starts(KAFKA);
    for (int round = 0; round < options.rounds(); round++) {
      if (options.includes(SluiceServer.NAME)) {
        startSluice(workspace, workspace.newDirectory("sluice-" + round), sluice);
      }
      if (options.includes(KAFKA)) {
        startKafka(workspace, workspace.newDirectory("kafka-" + round), kafka);
      }
    }
    for (Starts each : List.of(sluice, kafka)) {
      if (options.includes(each.contender())) {
        figures.put(each.contender(), "startSeconds", Quantiles.of(each.seconds()).median());
        figures.put(each.contender(), "idleResidentMiB", Quantiles.of(each.idleMiB()).median());
      }
    }
    figures.compare("startSeconds");
    figures.compare("idleResidentMiB");
  }

  private static void startSluice(Workspace workspace, Path directory, Starts starts)
      throws Exception {
    int port = Loopback.freePort();
    ChildProcess process = SluiceServer.start(workspace, directory, port, SluiceServer.ANY_PORT);
    process.awaitListening(port);
    Admin admin = Admin.connect(SluiceServer.url(port));
    admin.listTopics().get();
    starts.add(process, admin);
  }

  private static void startKafka(Workspace workspace, Path directory, Starts starts)
      throws Exception {
    int port = Loopback.freePort();
    ChildProcess process = KafkaServer.start(workspace, directory, port);
    process.awaitListening(port);
    AdminClient admin = AdminClient.create(Map.of("bootstrap.servers", Loopback.HOST + ":" + port));
    admin.listTopics().names().get();
    starts.add(process, admin);
  }
}
