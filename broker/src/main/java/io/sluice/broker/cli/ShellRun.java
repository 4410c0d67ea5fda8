package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.client.Header;
import io.sluice.consumer.Message;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** One run of a user's shell command on one message. Its output is this process's own. */
final class ShellRun {
  /** A command, and whether its input is the whole message as JSON or the value alone. */
  record Recipe(String text, boolean json) {}

  private static final String HEADER_PREFIX = "SLUICE_MESSAGE_HEADER_";

  // A process cannot be started with much more in its environment.
  private static final int MAX_KEY_CHARACTERS = 4096;
  private static final int MAX_HEADERS = 64;
  private static final int MAX_HEADER_CHARACTERS = 1024;
  private static final int MAX_HEADER_NAME_BYTES = 128;

  /** A program that the command left in the background may keep its standard error open. */
  private static final long ERRORS_GRACE_MS = 200;

  private final Process process;
  private final Thread errorReader;
  private volatile String lastError = "";

  /** The message reaches the command only as input and variables, never as text for the shell. */
  ShellRun(Recipe command, Message message) throws IOException {
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", command.text())
            .redirectOutput(ProcessBuilder.Redirect.INHERIT);
    Map<String, String> variables = shell.environment();
    variables.put("SLUICE_MESSAGE_ID", message.id().toString());
    variables.put(
        "SLUICE_MESSAGE_KEY",
        Printable.shortened(
            Objects.requireNonNullElse(message.key(), new byte[0]), MAX_KEY_CHARACTERS));
    variables.put("SLUICE_MESSAGE_ATTEMPT", Long.toString(message.attempt()));
    variables.put("SLUICE_MESSAGE_FAILURES", Integer.toString(message.failures()));
    putHeaders(message.headers(), variables);
    process = shell.start();
    inBackground(() -> feed(message, command.json()));
    errorReader = inBackground(this::relayErrors);
  }

  /** Returns whether it has ended. */
  boolean await(long timeoutMs) throws InterruptedException {
    return process.waitFor(timeoutMs, TimeUnit.MILLISECONDS);
  }

  int exitStatus() {
    return process.exitValue();
  }

  /** Returns its exit status and the last line that it wrote to standard error. */
  String describeExit() throws InterruptedException {
    errorReader.join(ERRORS_GRACE_MS);
    return "exit status " + exitStatus() + (lastError.isEmpty() ? "" : ": " + lastError);
  }

  /** Ends it, with the programs that it has started. */
  void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  /** The prefix keeps a publisher from setting a variable that means something, such as PATH. */
  private static void putHeaders(List<Header> headers, Map<String, String> variables) {
    // This process may itself be the command of another, whose message had other headers.
    variables.keySet().removeIf(name -> name.startsWith(HEADER_PREFIX));
    headers.stream()
        .filter(header -> header.nameBytes().length <= MAX_HEADER_NAME_BYTES)
        .limit(MAX_HEADERS)
        .forEach(
            header ->
                variables.putIfAbsent(
                    HEADER_PREFIX + header.name().replaceAll("\\W", "_").toUpperCase(Locale.ROOT),
                    Printable.shortened(header.value(), MAX_HEADER_CHARACTERS)));
  }

  private void feed(Message message, boolean json) {
    try (OutputStream input = process.getOutputStream()) {
      if (json) {
        Listing<Message> line = new JsonLines<>(MessageLayouts.DELIVERED, input);
        line.add(message);
        line.flush();
      } else {
        input.write(message.value());
        input.write('\n');
      }
    } catch (IOException | UncheckedIOException closed) {
      // A command need not read its input.
    }
  }

  private void relayErrors() {
    byte[] chunk = new byte[Limits.MAX_ERROR_BYTES];
    ByteWriter line = new ByteWriter(chunk.length);
    try (InputStream errors = process.getErrorStream()) {
      for (int length; (length = errors.read(chunk)) > 0; ) {
        System.err.write(chunk, 0, length);
        for (int i = 0; i < length; i++) {
          if (chunk[i] == '\n') {
            keep(line);
          } else if (line.length() < Limits.MAX_ERROR_BYTES) {
            line.writeBytes(chunk, i, 1);
          }
        }
      }
    } catch (IOException closed) {
      // The exit status decides; the text is only an aid.
    }
    keep(line);
  }

  private void keep(ByteWriter line) {
    String text = new String(line.array(), 0, line.length(), UTF_8).strip();
    if (!text.isEmpty()) {
      lastError = text;
    }
    line.truncate(0);
  }

  private static Thread inBackground(Runnable task) {
    Thread thread = new Thread(task, "sluice-exec-pipe");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
