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

/** Starts Redis, set up so that no snapshot or rewrite forks in the middle of a round. */
final class RedisServer {
  enum Persistence {
    /** Syncs every write before it replies. */
    ALWAYS("redis-always"),
    NONE("redis-memory");

    final String contenderName;

    Persistence(String contenderName) {
      this.contenderName = contenderName;
    }

    List<String> flags() {
      List<String> flags = new ArrayList<>(List.of("--save", ""));
      if (this == ALWAYS) {
        flags.addAll(List.of("--appendonly", "yes", "--appendfsync", "always"));
        flags.addAll(List.of("--auto-aof-rewrite-percentage", "0"));
      }
      return flags;
    }
  }

  private RedisServer() {}

  static ChildProcess start(Workspace workspace, Path directory, int port, List<String> flags)
      throws IOException {
    List<String> command = new ArrayList<>(List.of(executable()));
    command.addAll(List.of("--bind", Loopback.HOST, "--port", Integer.toString(port)));
    command.addAll(List.of("--dir", directory.toString(), "--loglevel", "warning"));
    command.addAll(flags);
    return workspace.start("redis-server", command);
  }

  static String settings(List<String> flags) {
    return version() + " " + flags;
  }

  /** Returns what is installed, such as "Redis server v=8.8.0". */
  private static String version() {
    try (BufferedReader output =
        new ProcessBuilder(executable(), "--version").start().inputReader(UTF_8)) {
      return String.valueOf(output.readLine()).replaceFirst(" sha=.*", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Drops deleted keys from the append-only file, which would otherwise grow through the run. */
  static void compact(int port) throws InterruptedException {
    try (Jedis redis = new Jedis(Loopback.HOST, port)) {
      redis.bgrewriteaof();
      Deadline deadline = new Deadline(Duration.ofSeconds(30));
      while (redis.info("persistence").contains("aof_rewrite_in_progress:1")) {
        if (deadline.hasPassed()) {
          throw new BenchFailure("Redis did not finish rewriting its append-only file.");
        }
        Thread.sleep(20);
      }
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
