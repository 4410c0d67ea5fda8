package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import io.sluice.client.TopicSettings;
import io.sluice.protocol.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice topic}. */
@Command(name = "topic", description = "Shows and sets topics' partitions and what they keep.")
final class TopicCommand {
  @Command(
      name = "set",
      description = {
        "Creates or changes a topic.",
        "Any retention option replaces the whole retention: a limit that is left out is cleared.",
        "What a group has not acked stays, unless --discard-unacked is given."
      })
  void set(
      @Mixin ServerOption server,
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
        // Partitions go first: they are what the broker may refuse, and then nothing has changed.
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
      Table table = describe(admin.describeTopic(topic).join());
      if (before == null || retention.anyGiven()) {
        table.row(
            "before",
            before == null ? "no such topic" : RetentionOptions.format(before.retention()));
      }
      table.print();
    }
  }

  @Command(name = "show", description = "Shows a topic's size and settings.")
  void show(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic) {
    describe(server.ask(admin -> admin.describeTopic(topic))).print();
  }

  private static Table describe(TopicInfo topic) {
    return new Table()
        .row("topic", topic.name())
        .row("partitions", topic.partitions())
        .row("messages", topic.messages())
        .row("delayed", topic.delayed())
        .row("bytes", topic.bytes())
        .row("groups", topic.groups())
        .row("dedup-window", Units.format(topic.dedupWindow()))
        .row("retention", RetentionOptions.format(topic.retention()));
  }
}
