package io.sluice.broker.cli;

import io.sluice.broker.cli.MessageLines.WithNoValue;
import io.sluice.client.Admin;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice consume}. */
@Command(
    name = "consume",
    description =
        "Prints each message's value on a line, and then acks it. It waits for more until stopped.")
final class ConsumeCommand implements Runnable {
  private static final int BATCH_MESSAGES = 10_000;

  private static final int MAX_PARALLEL = 256;
  private static final long STOP_TIMEOUT_SECONDS = 2;

  @Mixin final ServerOption server = new ServerOption();

  @Mixin final OutputOption output = new OutputOption();

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic = "";

  @Option(
      names = "--group",
      required = true,
      paramLabel = "GROUP",
      description = "The group. A missing one is created at the oldest message.")
  String group = "";

  @Option(names = "--max", paramLabel = "N", description = "Takes N messages, and exits.")
  long max = Long.MAX_VALUE;

  @Option(names = "--drain", description = "Exits when there is nothing to take.")
  boolean drain;

  @Option(
      names = "--show",
      split = ",",
      paramLabel = "FIELD",
      description =
          "Prints id, key, attempt, failures or headers before each value, with tabs between.")
  List<String> show = new ArrayList<>();

  @Option(
      names = "--exec",
      paramLabel = "COMMAND",
      description =
          "Runs a shell command with each value as its input, or with --json each whole message. Exit status 0 acks the message, 65 sends it to dead letters, 75 has it come again at no cost, and others fail the attempt. --drain then waits for retries too.")
  @Nullable String exec;

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "How many commands run at once. A key's run one at a time. Default: 1.")
  @Nullable String parallel;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Kills a command that runs this long, and fails the attempt. Default: 1h.")
  @Nullable String timeout;

  private final CompletableFuture<@Nullable Void> finished = new CompletableFuture<>();

  @Override
  public void run() {
    if (max < 0) {
      throw new IllegalArgumentException("--max must not be negative.");
    }
    if (exec == null && (parallel != null || timeout != null)) {
      throw new IllegalArgumentException("--parallel and --timeout need --exec.");
    }
    if (exec != null && exec.isBlank()) {
      throw new IllegalArgumentException("--exec is empty, which would ack every message unseen.");
    }
    int workerCount = Units.count("--parallel", parallel == null ? "1" : parallel, 1, MAX_PARALLEL);
    Duration patience =
        Units.time(
            "--timeout", timeout == null ? "1h" : timeout, 1, Duration.ofDays(30).toMillis());
    MessageLines outcomes =
        new MessageLines(show, output.json ? WithNoValue.NOTHING : WithNoValue.NOTE_ONCE);
    Listing<Message> lines =
        MessageLines.orJson(output, MessageLayouts.DELIVERED, show, WithNoValue.NOTE_ONCE);
    Consumer.Builder consumer = server.client(Consumer::builder).name("sluice-cli");
    try (Admin admin = server.client(Admin::builder).connect()) {
      ServerOption.requireBroker(admin.ping());
      try (GroupReader reader = new GroupReader(consumer, admin, topic, group, max, end())) {
        if (exec == null) {
          onSignal(reader, () -> {});
          printAll(reader, lines);
        } else {
          ShellWorkers workers =
              new ShellWorkers(reader, outcomes, new ShellRun.Recipe(exec, output.json), patience);
          onSignal(reader, workers::killAll);
          workers.run(workerCount);
        }
      }
    } finally {
      finished.complete(null);
    }
  }

  private GroupReader.End end() {
    if (!drain) {
      return GroupReader.End.NEVER;
    }
    return exec == null
        ? GroupReader.End.WHEN_NOTHING_TO_TAKE
        : GroupReader.End.WHEN_NOTHING_PENDING;
  }

  private static void printAll(GroupReader reader, Listing<Message> lines) {
    long printed = 0;
    try (ProgressLine progress = ProgressLine.besideOutput()) {
      for (GroupReader.Batch batch; (batch = reader.take(BATCH_MESSAGES)) != null; ) {
        try {
          batch.messages.forEach(lines::add);
          lines.flush();
        } catch (Failure e) {
          reader.nack(batch, Nack.release());
          throw new Failure(
              "%s The last %d messages went back to the group."
                  .formatted(e.getMessage(), batch.messages.size()),
              e);
        }
        reader.ack(batch);
        printed += batch.messages.size();
        progress.count("Messages", printed);
      }
    }
  }

  /** Lets the work in hand finish, or ends it and gives its messages back if it takes too long. */
  private void onSignal(GroupReader reader, Runnable endWork) {
    Runnable stop =
        () -> {
          reader.stop();
          awaitBriefly(finished);
          endWork.run();
          awaitBriefly(reader.releaseAll());
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "sluice-shutdown"));
  }

  private static void awaitBriefly(CompletableFuture<?> step) {
    step.handle((value, failure) -> true)
        .completeOnTimeout(false, STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .join();
  }
}
