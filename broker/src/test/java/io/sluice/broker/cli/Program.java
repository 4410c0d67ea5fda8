package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.Eventually;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A program in a process of its own, with its output in files. Closing it is kill -9. */
public final class Program implements AutoCloseable {
  /** The packaged command, on the JDK that runs the tests. */
  public static final List<String> SLUICE_JAR =
      List.of(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "-XX:TieredStopAtLevel=1",
          "-jar",
          Path.of("target", "sluice.jar").toAbsolutePath().toString());

  private static final Pattern READY = Pattern.compile("gRPC (\\d+), RESP (\\d+), HTTP (\\d+)");

  public final Process process;
  private final Path output;
  private final Path errors;

  public Program(Path directory, ProcessBuilder command) {
    try {
      output = Files.createTempFile(directory, "out", null);
      errors = Files.createTempFile(directory, "err", null);
      command.directory(directory.toFile());
      process = command.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a launcher followed by arguments that are separated by spaces. */
  static ProcessBuilder command(List<String> launcher, String arguments) {
    return new ProcessBuilder(
        Stream.concat(launcher.stream(), Stream.of(arguments.split(" ", -1)))
            .toArray(String[]::new));
  }

  public static ProcessBuilder serve(List<String> launcher, Broker.Ports ports) {
    return command(
        launcher,
        "serve --grpc-port %d --resp-port %d --http-port %d"
            .formatted(ports.grpc(), ports.resp(), ports.http()));
  }

  /** Waits until a broker says that it is ready, and returns its ports. */
  public Broker.Ports ready() {
    while (true) {
      Matcher line = READY.matcher(errors());
      if (line.find()) {
        return new Broker.Ports(
            Integer.parseInt(line.group(1)),
            Integer.parseInt(line.group(2)),
            Integer.parseInt(line.group(3)));
      }
      assertThat(process.isAlive()).as("The broker runs. It said: %s", errors()).isTrue();
      Eventually.pause(20);
    }
  }

  int exitCode() {
    return process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
  }

  /** Waits for a successful end, and returns the standard output. */
  String succeeded() {
    assertThat(exitCode()).as("The exit code. It said: %s", errors()).isZero();
    return output();
  }

  /** Waits for an end with this code, and with one line of complaint that has these words. */
  void assertFails(int exitCode, String... words) {
    assertThat(exitCode()).isEqualTo(exitCode);
    assertThat(errors()).startsWith("sluice: ").hasLineCount(1).contains(words);
    assertThat(output()).isEmpty();
  }

  String output() {
    return read(output);
  }

  public String errors() {
    return read(errors);
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
    exitCode();
  }
}
