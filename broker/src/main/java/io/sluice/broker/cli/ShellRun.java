package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.consumer.Message;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** One run of a user's shell command on one message. Its output is this process's own. */
final class ShellRun {
  private static final int MAX_KEY_CHARACTERS = 4096;

  /** A program that the command left in the background may keep its standard error open. */
  private static final long ERRORS_GRACE_MS = 200;

  private final Process process;
  private final Thread errorReader;
  private volatile String lastError = "";

  /** The message reaches the command only as input and variables, never as text for the shell. */
  ShellRun(String command, Message message) throws IOException {
    ProcessBuilder shell =
        new ProcessBuilder("sh", "-c", command).redirectOutput(ProcessBuilder.Redirect.INHERIT);
    // Not SLUICE_KEY, which a "sluice publish" in the command would take for its own --key.
    Map<String, String> variables = shell.environment();
    variables.put("SLUICE_MESSAGE_ID", message.id().toString());
    variables.put(
        "SLUICE_MESSAGE_KEY",
        Printable.shortened(
            Objects.requireNonNullElse(message.key(), new byte[0]), MAX_KEY_CHARACTERS));
    variables.put("SLUICE_MESSAGE_ATTEMPT", Long.toString(message.attempt()));
    variables.put("SLUICE_MESSAGE_FAILURES", Integer.toString(message.failures()));
    process = shell.start();
    inBackground(() -> feed(message.value()));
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

  private void feed(byte[] value) {
    try (OutputStream input = process.getOutputStream()) {
      input.write(value);
      input.write('\n');
    } catch (IOException closed) {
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
