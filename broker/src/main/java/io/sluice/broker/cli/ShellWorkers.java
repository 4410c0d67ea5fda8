package io.sluice.broker.cli;

import io.sluice.consumer.Nack;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Runs a shell command on each of a group's messages, and settles it by the exit status. */
final class ShellWorkers {
  // The first two are those of sysexits.h, and the others the shell's own.
  private static final int BAD_DATA = 65;
  private static final int TRY_LATER = 75;
  private static final int NOT_EXECUTABLE = 126;
  private static final int NOT_FOUND = 127;

  private static final Duration LATER = Duration.ofSeconds(1);
  private static final long CHECK_MS = 50;

  private final GroupReader reader;
  private final MessageLines lines;
  private final ShellRun.Recipe command;
  private final Duration timeout;
  private final Set<ShellRun> running = ConcurrentHashMap.newKeySet();

  ShellWorkers(GroupReader reader, MessageLines lines, ShellRun.Recipe command, Duration timeout) {
    this.reader = reader;
    this.lines = lines;
    this.command = command;
    this.timeout = timeout;
  }

  /** Returns when the reader has no more. One worker's failure stops the others, and is thrown. */
  void run(int workers) {
    CompletableFuture<?>[] all = new CompletableFuture<?>[workers];
    Arrays.setAll(
        all,
        i ->
            CompletableFuture.runAsync(
                this::work, task -> new Thread(task, "sluice-exec").start()));
    CompletableFuture.allOf(all).join();
  }

  void killAll() {
    running.forEach(ShellRun::kill);
  }

  private void work() {
    try {
      // One at a time, so that it is the broker that keeps each key in order.
      for (GroupReader.Batch batch; (batch = reader.take(1)) != null; ) {
        lines.printOutcome(batch.messages.get(0), handle(batch));
      }
    } catch (IOException | InterruptedException e) {
      reader.stop();
      throw new Failure("Cannot go on: " + e.getMessage() + ".", e);
    } catch (RuntimeException e) {
      reader.stop();
      throw e;
    }
  }

  /** Returns a word for what became of the message. */
  private String handle(GroupReader.Batch batch) throws IOException, InterruptedException {
    ShellRun run;
    try {
      run = new ShellRun(command, batch.messages.get(0));
    } catch (IOException e) {
      reader.nack(batch, Nack.release());
      throw e;
    }
    running.add(run);
    try {
      long startNanos = System.nanoTime();
      while (!run.await(CHECK_MS)) {
        // Once the delivery is lost, another consumer may be working on its key.
        if (batch.lost
            || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) >= 0) {
          run.kill();
          reader.nack(batch, Nack.retry("still running after " + Units.format(timeout)));
          return batch.lost ? "lost" : "timed-out";
        }
      }
      return settle(batch, run);
    } finally {
      running.remove(run);
    }
  }

  private String settle(GroupReader.Batch batch, ShellRun run) throws InterruptedException {
    int status = run.exitStatus();
    String exit = run.describeExit();
    if (status == 0) {
      return reader.ack(batch) ? "acked" : "lost";
    }
    if (status == NOT_EXECUTABLE || status == NOT_FOUND) {
      // A typing mistake must not send a whole topic to dead letters.
      reader.nack(batch, Nack.release());
      throw new Failure(
          "The command cannot be run (%s). The message went back to the group.".formatted(exit),
          null);
    }
    if (status == BAD_DATA) {
      return reader.nack(batch, Nack.deadLetter(exit)) ? "dead-letter" : "lost";
    }
    // The signal that stops this process has most likely ended the command too.
    if (status == TRY_LATER || reader.isStopped()) {
      Nack release = status == TRY_LATER ? Nack.release().after(LATER) : Nack.release();
      return reader.nack(batch, release) ? "released" : "lost";
    }
    return reader.nack(batch, Nack.retry(exit)) ? "failed" : "lost";
  }
}
