package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import redis.clients.jedis.Jedis;

/** Starts a Redis that syncs every write before it replies. */
final class RedisServer {
  /** No snapshot or rewrite may fork in the middle of a round. */
  static final List<String> TUNING =
      List.of(
          "--appendonly",
          "yes",
          "--appendfsync",
          "always",
          "--save",
          "",
          "--auto-aof-rewrite-percentage",
          "0");

  private RedisServer() {}

  static ChildProcess start(Workspace workspace, Path directory, int port) throws IOException {
    List<String> command = new ArrayList<>(List.of(executable()));
    command.addAll(List.of("--bind", Loopback.HOST, "--port", Integer.toString(port)));
    command.addAll(List.of("--dir", directory.toString(), "--loglevel", "warning"));
    command.addAll(TUNING);
    return workspace.start("redis-server", command);
  }

  /** Returns what is installed, such as "Redis server v=8.8.0". */
  static String version() {
    try (BufferedReader output =
        new ProcessBuilder(executable(), "--version").start().inputReader(UTF_8)) {
      return String.valueOf(output.readLine()).replaceFirst(" sha=.*", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Drops deleted keys from the append-only file, which would otherwise grow through the run. */
  static void compact(Jedis redis) throws InterruptedException {
    redis.bgrewriteaof();
    Deadline deadline = new Deadline(Duration.ofSeconds(30));
    while (redis.info("persistence").contains("aof_rewrite_in_progress:1")) {
      if (deadline.hasPassed()) {
        throw new BenchFailure("Redis did not finish rewriting its append-only file.");
      }
      Thread.sleep(20);
    }
  }

  private static String executable() {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, "redis-server").toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst()
        .orElseThrow(
            () ->
                new BenchFailure(
                    "redis-server is not on the PATH. Install it with"
                        + " `micromamba create -p DIR -c conda-forge redis-server=8.8.0`"
                        + " and add DIR/bin to the PATH."))
        .toString();
  }
}
