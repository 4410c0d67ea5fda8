package io.sluice.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Owns a run's processes and files, and removes them when it closes or the JVM is told to stop. */
final class Workspace implements AutoCloseable {
  private final Path projectRoot;
  private final Path directory;
  private final Deque<ChildProcess> newestFirst = new ArrayDeque<>();
  private boolean closed;

  private Workspace(Path projectRoot, Path directory) {
    this.projectRoot = projectRoot;
    this.directory = directory;
  }

  /**
   * Uses the build directory, since the system's temporary one may be memory, where syncs are free.
   */
  static Workspace create(Path projectRoot) throws IOException {
    Path root = projectRoot.toAbsolutePath();
    Path target = Files.createDirectories(root.resolve("bench/target"));
    Workspace workspace = new Workspace(root, Files.createTempDirectory(target, "run-"));
    Runtime.getRuntime().addShutdownHook(new Thread(workspace::close, "clean-up"));
    return workspace;
  }

  Path projectRoot() {
    return projectRoot;
  }

  synchronized Path newDirectory(String name) throws IOException {
    requireOpen();
    return Files.createDirectory(directory.resolve(name));
  }

  /** Starts a process whose output goes to a log, the end of which is shown if it fails. */
  synchronized ChildProcess start(String name, List<String> command) throws IOException {
    return start(name, command, Map.of());
  }

  synchronized ChildProcess start(
      String name, List<String> command, Map<String, String> environment) throws IOException {
    Path log = directory.resolve(name + ".log");
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    return start(name, builder.redirectOutput(log.toFile()));
  }

  synchronized ChildProcess start(String name, ProcessBuilder builder) throws IOException {
    requireOpen();
    Jvm.exportTo(builder.environment());
    ChildProcess child = new ChildProcess(name, builder);
    newestFirst.push(child);
    return child;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    newestFirst.forEach(ChildProcess::stop);
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    } catch (IOException | UncheckedIOException e) {
      System.err.println("bench: Could not delete " + directory + ": " + e);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new BenchFailure("The run was interrupted.");
    }
  }
}
