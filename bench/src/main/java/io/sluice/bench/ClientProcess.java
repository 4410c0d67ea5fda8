package io.sluice.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The runner's end of the conversation with a {@link ClientMain}. */
final class ClientProcess {
  private static final List<String> JVM_FLAGS =
      List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch");
  private static final Duration SET_UP_LIMIT = Duration.ofMinutes(2);
  private static final Duration RUN_LIMIT = Duration.ofMinutes(10);

  private final String name;
  private final ChildProcess process;
  private final ChildProcess server;
  private final BlockingQueue<String> replies = new ArrayBlockingQueue<>(1);

  private ClientProcess(String name, ChildProcess process, ChildProcess server) {
    this.name = name;
    this.process = process;
    this.server = server;
  }

  static List<String> jvmFlags(Options options) {
    return Stream.concat(JVM_FLAGS.stream(), options.clientJvmFlags.stream()).toList();
  }

  static ClientProcess start(
      Workspace workspace, Options options, Row row, String name, ChildProcess server, int port)
      throws IOException {
    List<String> command =
        Jvm.command(
            jvmFlags(options).stream()
                .map(flag -> flag.replace("{name}", name).replace("{row}", row.name()))
                .toList(),
            Jvm.ownClassPath(),
            ClientMain.class.getName(),
            options.benchmark,
            row.name(),
            name,
            Integer.toString(port),
            Integer.toString(options.valueBytes));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    ClientProcess client =
        new ClientProcess(name, workspace.start(name + "-client", builder), server);
    Thread reader = new Thread(client::readOutput, name + "-output");
    reader.setDaemon(true);
    reader.start();
    return client;
  }

  void prepare(int messages) throws InterruptedException {
    ask(Integer.toString(messages), SET_UP_LIMIT);
  }

  /** Returns the time that the round took by the client's clock. */
  Duration run() throws InterruptedException {
    return Duration.ofNanos(Long.parseLong(ask("run", RUN_LIMIT)));
  }

  void finish() throws InterruptedException {
    ask("finish", SET_UP_LIMIT);
  }

  Duration cpuTime() {
    return process.cpuTime();
  }

  private String ask(String cue, Duration limit) throws InterruptedException {
    try {
      process.input().append(cue).append('\n').flush();
    } catch (IOException e) {
      throw new BenchFailure("%s: The client has exited.".formatted(name), e);
    }
    Deadline deadline = new Deadline(limit);
    while (!deadline.hasPassed()) {
      String reply = replies.poll(200, TimeUnit.MILLISECONDS);
      server.requireAlive(); // If it died, that is the cause of whatever the client says.
      if (reply == null) {
        continue;
      }
      if (reply.startsWith(ClientMain.FAILED_PREFIX)) {
        throw new BenchFailure(
            name + ": " + reply.substring(ClientMain.FAILED_PREFIX.length()) + server.logTail());
      }
      return reply;
    }
    throw new BenchFailure(
        "%s: The client did not answer in %d s.".formatted(name, limit.toSeconds()));
  }

  private void readOutput() {
    try (BufferedReader output = process.output()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(ClientMain.REPLY_PREFIX)) {
          replies.add(line.substring(ClientMain.REPLY_PREFIX.length()));
        } else {
          System.err.println(name + ": " + line);
        }
      }
      replies.offer(ClientMain.FAILED_PREFIX + "The client has exited.");
    } catch (IOException e) {
      replies.offer(ClientMain.FAILED_PREFIX + "Lost the client's output: " + e);
    }
  }
}
