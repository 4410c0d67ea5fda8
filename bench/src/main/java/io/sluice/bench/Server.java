package io.sluice.bench;

import io.sluice.bench.RedisServer.Persistence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/** Sluice or Redis on fixed ports and files, so that it can be killed and started again. */
final class Server {
  private static final Duration START_LIMIT = Duration.ofMinutes(5);

  final String name;
  final Path directory;
  final int respPort;
  private final int grpcPort;
  private final Launch launch;
  private @Nullable ChildProcess process;

  private interface Launch {
    ChildProcess start(Server server) throws IOException;
  }

  private Server(Workspace workspace, String name, Launch launch) throws IOException {
    this.name = name;
    this.launch = launch;
    directory = workspace.newDirectory(name);
    respPort = Loopback.freePort();
    grpcPort = Loopback.freePort();
  }

  static Server sluice(Workspace workspace, String name, Map<String, String> environment)
      throws IOException {
    return new Server(
        workspace,
        name,
        it -> SluiceServer.start(workspace, it.directory, it.grpcPort, it.respPort, environment));
  }

  static Server redis(Workspace workspace, String name, Persistence persistence)
      throws IOException {
    return new Server(
        workspace,
        name,
        it -> RedisServer.start(workspace, it.directory, it.respPort, persistence.flags()));
  }

  /** Returns the seconds from the start of the process until it has answered a PING. */
  double start() throws IOException, InterruptedException {
    return start("PONG", Command.PING);
  }

  /** The same until it has answered this command, and its first answer must be the right one. */
  double start(Object expected, Command command, Object... arguments)
      throws IOException, InterruptedException {
    process = launch.start(this);
    process.awaitListening(respPort);
    Deadline deadline = new Deadline(START_LIMIT);
    try (Commands commands = connect()) {
      while (true) {
        try {
          commands.expect(expected, command, arguments);
          return process.ageSeconds();
        } catch (JedisDataException e) {
          if (!String.valueOf(e.getMessage()).startsWith("LOADING") || deadline.hasPassed()) {
            throw e;
          }
          Thread.sleep(ChildProcess.POLL_MS);
        }
      }
    }
  }

  ChildProcess process() {
    return Objects.requireNonNull(process, "The server has not been started.");
  }

  Commands connect() {
    return new Commands(respPort);
  }

  String url() {
    return SluiceServer.url(grpcPort);
  }

  double metric(String metric) throws IOException, InterruptedException {
    return SluiceMetrics.read(process()).get(metric);
  }

  /** Adds numbered payloads to a stream, with pipelined XADDs. */
  void fill(String key, int entries, PayloadPool payloads, int connections) throws IOException {
    Outbox outbox = new Outbox(key, entries, new EntryFormat(payloads));
    try (RespClient client = new RespClient(respPort, connections, Commands.STALL_LIMIT)) {
      client.run(
          Stream.<Conversation>generate(() -> new AddPipeline(outbox, Commands.PIPELINE_DEPTH))
              .limit(connections)
              .toList());
    }
  }

  long directoryBytes() throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      return paths.filter(Files::isRegularFile).mapToLong(path -> path.toFile().length()).sum();
    }
  }
}
