package io.sluice.broker.cli;

import io.sluice.broker.storage.CheckReport;
import io.sluice.client.Admin;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import io.sluice.client.TopicSettings;
import io.sluice.protocol.Limits;
import java.io.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice topic}. */
@Command(name = "topic", description = "Lists, shows, sets and deletes topics.")
final class TopicCommand {
  private static final Layout<TopicInfo> TOPIC =
      new Layout<TopicInfo>()
          .column("TOPIC", "topic", TopicInfo::name)
          .column("PARTITIONS", "partitions", TopicInfo::partitions)
          .column("MESSAGES", "messages", TopicInfo::messages)
          .column("DELAYED", "delayed", TopicInfo::delayed)
          .column("SIZE", "bytes", TopicInfo::bytes)
          .shownAs(topic -> Units.roughSize(topic.bytes()))
          .jsonOnly("memory_bytes", TopicInfo::memoryBytes)
          .jsonOnly("published", TopicInfo::published)
          .column("GROUPS", "groups", TopicInfo::groups)
          .detail("dedup_window_ms", TopicInfo::dedupWindow)
          .shownAs(topic -> Units.format(topic.dedupWindow()))
          .column("RETENTION", "retention", topic -> RetentionOptions.LAYOUT.of(topic.retention()))
          .shownAs(topic -> RetentionOptions.format(topic.retention()));

  @Command(name = "list", description = "Lists the topics, with their sizes and what they keep.")
  void list(@Mixin ServerOption server, @Mixin OutputOption output) {
    output.list(TOPIC, server.ask(Admin::listTopics));
  }

  @Command(
      name = "set",
      description = {
        "Creates or changes a topic.",
        "Any retention option replaces the whole retention: a limit that is left out is cleared.",
        "What a group has not acked stays, unless --discard-unacked is given."
      })
  void set(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(paramLabel = "TOPIC", description = "The topic. It is created if it is missing.")
          String topic,
      @Option(
              names = "--partitions",
              paramLabel = "N",
              description = "How many partitions it has. The number can only rise.")
          @Nullable String partitions,
      @Option(
              names = "--dedup-window",
              paramLabel = "TIME",
              description = "How long it remembers a dedup ID, up to 1d. At first: 100s.")
          @Nullable String dedupWindow,
      @Mixin RetentionOptions retention) {
    if (partitions == null && dedupWindow == null && !retention.anyGiven()) {
      throw new IllegalArgumentException(
          "Give --partitions, --dedup-window, or a retention such as --max-age or --keep-all.");
    }
    TopicSettings wanted = TopicSettings.DEFAULT;
    if (partitions != null) {
      wanted =
          wanted.withPartitions(Units.count("--partitions", partitions, 1, Limits.MAX_PARTITIONS));
    }
    if (dedupWindow != null) {
      wanted =
          wanted.withDedupWindow(
              Units.time(
                  "--dedup-window", dedupWindow, 1000, TopicSettings.MAX_DEDUP_WINDOW.toMillis()));
    }
    if (retention.anyGiven()) {
      wanted = wanted.withRetention(retention.toRetention());
    }
    try (Admin admin = server.client(Admin::builder).connect()) {
      ServerOption.requireBroker(admin.ping());
      TopicInfo before = ServerOption.unless(admin.describeTopic(topic), Reason.TOPIC_NOT_FOUND);
      if (before != null
          || ServerOption.unless(admin.createTopic(topic, wanted), Reason.TOPIC_EXISTS) == null) {
        // Every value has been checked. Of what is left, the broker can refuse only the
        // partitions, so they go first, and then nothing has changed.
        if (partitions != null) {
          admin.setPartitions(topic, wanted.partitions()).join();
        }
        if (dedupWindow != null) {
          admin.setDedupWindow(topic, wanted.dedupWindow()).join();
        }
        if (retention.anyGiven()) {
          admin.setRetention(topic, wanted.retention()).join();
        }
      }
      Layout<TopicInfo> layout = TOPIC;
      if (before == null || retention.anyGiven()) {
        layout =
            TOPIC
                .detail(
                    "before",
                    now -> before == null ? null : RetentionOptions.LAYOUT.of(before.retention()))
                .shownAs(
                    now ->
                        before == null
                            ? "no such topic"
                            : RetentionOptions.format(before.retention()));
      }
      output.show(layout, admin.describeTopic(topic).join());
    }
  }

  @Command(name = "show", description = "Shows a topic's size and settings.")
  void show(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic) {
    output.show(TOPIC, server.ask(admin -> admin.describeTopic(topic)));
  }

  @Command(
      name = "delete",
      description = "Deletes a topic with its messages and groups. Its dead letters stay.")
  void delete(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic,
      @Option(names = "--yes", description = "Does not ask first, as it would at a terminal.")
          boolean yes) {
    if (!yes) {
      Terminal.console()
          .ifPresent(console -> confirm(console, server.ask(admin -> admin.describeTopic(topic))));
    }
    server.ask(admin -> admin.deleteTopic(topic));
  }

  private static void confirm(Console console, TopicInfo topic) {
    String answer =
        console.readLine(
            "Delete '%s', with %s and %s? [y/N] ",
            Printable.of(topic.name()),
            CheckReport.counted(topic.messages() + topic.delayed(), "message"),
            CheckReport.counted(topic.groups(), "group"));
    if (answer == null || !answer.strip().matches("(?i)y|yes")) {
      throw Failure.of(Exit.FAILED, "Nothing was deleted.");
    }
  }
}
