package io.sluice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A process that a {@link Workspace} started and will stop. */
final class ChildProcess {
  /** Short, since start-up times are measured by polling. */
  static final int POLL_MS = 5;

  private static final Duration START_LIMIT = Duration.ofMinutes(2);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);
  private static final int LOG_TAIL_BYTES = 2000;

  private final String name;
  private final long startNanos = System.nanoTime();
  private final Process process;
  private final @Nullable File log;

  ChildProcess(String name, ProcessBuilder builder) throws IOException {
    this.name = name;
    this.log = builder.redirectOutput().file();
    this.process = builder.start();
  }

  BufferedReader output() {
    return process.inputReader(UTF_8);
  }

  BufferedWriter input() {
    return process.outputWriter(UTF_8);
  }

  /** User and system time of all its threads so far. */
  Duration cpuTime() {
    requireAlive();
    return process.info().totalCpuDuration().orElseThrow(() -> failure("reports no CPU time"));
  }

  long pid() {
    return process.pid();
  }

  double ageSeconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  double residentMiB() throws IOException {
    return kernelFigure("status", "VmRSS") / 1024;
  }

  double peakResidentMiB() throws IOException {
    return kernelFigure("status", "VmHWM") / 1024;
  }

  /** What it has read from the disk itself, and not from the kernel's cache. */
  double deviceReadMiB() throws IOException {
    return kernelFigure("io", "read_bytes") / (1 << 20);
  }

  /** Returns NaN on a system that does not keep the figure. */
  private double kernelFigure(String file, String field) throws IOException {
    requireAlive();
    Path path = Path.of("/proc", Long.toString(pid()), file);
    Matcher figure =
        Pattern.compile("(?m)^" + field + ":\\s*(\\d+)")
            .matcher(Files.exists(path) ? Files.readString(path) : "");
    return figure.find() ? Double.parseDouble(figure.group(1)) : Double.NaN;
  }

  void requireAlive() {
    if (!process.isAlive()) {
      throw failure("exited with status " + process.exitValue());
    }
  }

  void awaitListening(int port) throws InterruptedException {
    Deadline deadline = new Deadline(START_LIMIT);
    while (!Loopback.isListening(port)) {
      requireAlive();
      if (deadline.hasPassed()) {
        throw failure("did not open port %d in %d s".formatted(port, START_LIMIT.toSeconds()));
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** Waits until its log matches, and returns the pattern's first group. */
  String awaitLogged(Pattern pattern) throws IOException, InterruptedException {
    Path file = Objects.requireNonNull(log, "It has no log.").toPath();
    Deadline deadline = new Deadline(START_LIMIT);
    while (true) {
      boolean mayLogMore = process.isAlive() && !deadline.hasPassed();
      Matcher match = pattern.matcher(new String(Files.readAllBytes(file), UTF_8));
      if (match.find()) {
        return match.group(1);
      }
      if (!mayLogMore) {
        throw failure("logged nothing like " + pattern);
      }
      Thread.sleep(POLL_MS);
    }
  }

  /** Sends kill -9 and waits for the end. Fails if it had ended by itself. */
  void kill() throws InterruptedException {
    requireAlive();
    process.destroyForcibly().waitFor();
  }

  void awaitSuccess() throws InterruptedException {
    if (!process.waitFor(START_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw failure("did not finish in %d s".formatted(START_LIMIT.toSeconds()));
    }
    if (process.exitValue() != 0) {
      throw failure("exited with status " + process.exitValue());
    }
  }

  /** Asks before it kills, so that a profiler can write its recording. */
  void stop() {
    if (!process.isAlive()) {
      return;
    }
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroy();
    if (!exitsInTime()) {
      process.destroyForcibly();
      if (!exitsInTime()) {
        System.err.printf("bench: Could not stop %s, process %d.%n", name, process.pid());
      }
    }
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private boolean exitsInTime() {
    try {
      return process.waitFor(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private BenchFailure failure(String what) {
    return new BenchFailure(name + " " + what + "." + logTail());
  }

  /** A sentence to append to an error, or nothing if the process has logged nothing. */
  String logTail() {
    if (log == null || log.length() == 0) {
      return "";
    }
    try (InputStream in = Files.newInputStream(log.toPath())) {
      in.skipNBytes(Math.max(0, log.length() - LOG_TAIL_BYTES));
      return " The log of "
          + name
          + " ends:\n"
          + new String(in.readNBytes(LOG_TAIL_BYTES), UTF_8).strip();
    } catch (IOException e) {
      return " The log of " + name + " is unreadable: " + e;
    }
  }
}
