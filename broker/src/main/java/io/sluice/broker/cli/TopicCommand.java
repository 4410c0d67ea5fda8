package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.Retention;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice topic}. */
@Command(name = "topic", description = "Shows and sets what topics keep.")
final class TopicCommand {
  @Command(
      name = "set",
      description = {
        "Replaces a topic's whole retention: a limit that is left out is cleared.",
        "What a group has not acked stays, unless --discard-unacked is given."
      })
  void set(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "TOPIC", description = "The topic. It is created if it is missing.")
          String topic,
      @Mixin RetentionOptions options) {
    Retention retention = options.toRetention();
    try (Admin admin = Admin.connect(server.url)) {
      ServerOption.requireBroker(admin.ping());
      TopicInfo before = unless(Reason.TOPIC_NOT_FOUND, admin.describeTopic(topic));
      TopicInfo created =
          before == null ? unless(Reason.TOPIC_EXISTS, admin.createTopic(topic, retention)) : null;
      print(created != null ? created : admin.setRetention(topic, retention).join());
      print(
          "before", before == null ? "no such topic" : RetentionOptions.format(before.retention()));
    }
  }

  @Command(name = "show", description = "Shows a topic's size and retention.")
  void show(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic) {
    try (Admin admin = Admin.connect(server.url)) {
      ServerOption.requireBroker(admin.ping());
      print(admin.describeTopic(topic).join());
    }
  }

  /** Returns null if the call fails for this reason. */
  private static @Nullable TopicInfo unless(Reason reason, CompletableFuture<TopicInfo> call) {
    try {
      return call.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SluiceException refusal && refusal.reason() == reason) {
        return null;
      }
      throw e;
    }
  }

  private static void print(TopicInfo topic) {
    print("topic", Main.printable(topic.name()));
    print("messages", topic.messages());
    print("bytes", topic.bytes());
    print("groups", topic.groups());
    print("retention", RetentionOptions.format(topic.retention()));
  }

  private static void print(String label, Object value) {
    System.out.printf("%-10s %s%n", label, value);
  }
}
