package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.SafeEncoder;

/** A private {@code redis-server} on a free loopback port, with one connection to it. */
public final class RedisServer implements AutoCloseable {
  private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

  private final Process process;
  private final Jedis connection;
  private final int port;

  /** {@code -Dredis=PROGRAM} tries another version, or Valkey. */
  public RedisServer(Path directory, String... flags) throws IOException, InterruptedException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    Path log = directory.resolve("redis.log");
    List<String> command = new ArrayList<>(List.of(System.getProperty("redis", "redis-server")));
    command.addAll(List.of("--bind", HOST, "--port", String.valueOf(port), "--save", ""));
    command.addAll(List.of(flags));
    process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      // The log, unlike an open port, shows that the listener is this process.
      for (int waits = 0; !Files.readString(log).contains("Ready to accept"); waits++) {
        if (!process.isAlive() || waits == 500) {
          throw new IOException("redis-server did not start: " + Files.readString(log));
        }
        Thread.sleep(20);
      }
      connection = new Jedis(HOST, port);
    } catch (IOException | InterruptedException | RuntimeException e) {
      process.destroyForcibly();
      throw e;
    }
  }

  public int port() {
    return port;
  }

  /** Sends a command, with lists spread into words. Replies are strings, longs and lists. */
  public Object call(String command, Object... arguments) {
    List<String> words = new ArrayList<>();
    for (Object argument : arguments) {
      (argument instanceof List<?> list ? list : List.of(argument))
          .forEach(word -> words.add(word.toString()));
    }
    return SafeEncoder.encodeObject(
        connection.sendCommand(() -> command.getBytes(UTF_8), words.toArray(String[]::new)));
  }

  @Override
  public void close() {
    try {
      connection.close();
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }
}
