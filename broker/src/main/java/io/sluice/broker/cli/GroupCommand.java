package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice group}. */
@Command(
    name = "group",
    description = "Shows groups, sets their policies, and moves or pauses them.")
final class GroupCommand {
  @Command(
      name = "set",
      description = {
        "Changes a group's policy. A setting that is left out stays as it is.",
        "A missing topic or group is created, and a group with no policy gets one."
      })
  void set(@Mixin ServerOption server, @Mixin GroupArguments group, @Mixin PolicyOptions options) {
    Policy changes = options.toChanges();
    print(
        server.ask(
            admin ->
                options.noPolicy
                    ? admin.removePolicy(group.topic, group.name)
                    : admin.setPolicy(group.topic, group.name, changes)));
  }

  @Command(name = "list", description = "Shows how far behind each of a topic's groups is.")
  void list(
      @Mixin ServerOption server,
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic) {
    Table table = new Table().row("GROUP", "LAG", "PENDING", "HELD", "DEAD", "CONSUMERS", "STATE");
    for (GroupInfo group : server.ask(admin -> admin.listGroups(topic))) {
      table.row(
          group.name(),
          group.lag(),
          group.pending(),
          group.held(),
          group.deadLetters(),
          group.consumerCount(),
          stateOf(group));
    }
    table.print();
  }

  @Command(name = "show", description = "Shows a group's figures, policy and consumers.")
  void show(@Mixin ServerOption server, @Mixin GroupArguments group) {
    GroupInfo info = server.ask(admin -> admin.describeGroup(group.topic, group.name));
    print(info);
    if (!info.consumers().isEmpty()) {
      Table consumers = new Table().row().row("CONSUMER", "PENDING", "IDLE");
      info.consumers()
          .forEach(each -> consumers.row(each.name(), each.pending(), Units.roughly(each.idle())));
      consumers.print();
    }
  }

  @Command(
      name = "seek",
      description = "Moves a group back or forward, and forgets what it has pending.")
  void seek(
      @Mixin ServerOption server,
      @Mixin GroupArguments group,
      @Parameters(
              index = "2",
              paramLabel = "POSITION",
              description =
                  "start, end, a message's ID, a time such as 2026-03-01T09:00:00Z, or a time ago such as 2h. An ID moves only its partition.")
          String position) {
    print(server.ask(seekTo(position, group.topic, group.name)));
  }

  @Command(name = "pause", description = "Stops a group's deliveries. Acks still count.")
  void pause(@Mixin ServerOption server, @Mixin GroupArguments group) {
    print(server.ask(admin -> admin.pause(group.topic, group.name)));
  }

  @Command(name = "resume", description = "Lets a paused group's deliveries go on.")
  void resume(@Mixin ServerOption server, @Mixin GroupArguments group) {
    print(server.ask(admin -> admin.resume(group.topic, group.name)));
  }

  @Command(
      name = "delete",
      description = "Deletes a group and what it has pending. Its dead letters stay.")
  void delete(@Mixin ServerOption server, @Mixin GroupArguments group) {
    server.ask(admin -> admin.deleteGroup(group.topic, group.name));
  }

  private static Function<Admin, CompletableFuture<GroupInfo>> seekTo(
      String position, String topic, String group) {
    if (position.equals("start")) {
      return admin -> admin.seekToStart(topic, group);
    }
    if (position.equals("end")) {
      return admin -> admin.seekToEnd(topic, group);
    }
    // "2026-03" has the form of an ID too, but is surely a month, and would replay everything.
    if (position.matches("[0-9:]+-[0-9]+") && !position.matches("[0-9]{4}-[0-9]{2}")) {
      MessageId id = MessageId.parse(position);
      return admin -> admin.seek(topic, group, id);
    }
    Instant time = timeOf(position);
    if (time.isAfter(Instant.now())) {
      throw new IllegalArgumentException(
          position + " is in the future. To skip every message, seek to 'end'.");
    }
    return admin -> admin.seek(topic, group, time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time);
  }

  private static Instant timeOf(String position) {
    if (position.matches("[0-9.]+[a-z]+")) {
      return Instant.now()
          .minusMillis(Units.MILLISECONDS.parse("The position", position, 0, Long.MAX_VALUE));
    }
    try {
      return OffsetDateTime.parse(position).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          position
              + " is not start, end, an ID such as 1700000000000-0, a time with its zone such as 2026-03-01T09:00:00Z, or a time ago such as 2h.",
          e);
    }
  }

  private static void print(GroupInfo group) {
    Table table =
        new Table()
            .row("topic", group.topic())
            .row("group", group.name())
            .row("state", stateOf(group))
            .row("lag", group.lag())
            .row("pending", group.pending())
            .row("in flight", group.inFlight())
            .row("held", group.held())
            .row("oldest unacked", Units.roughly(group.oldestUnacked()))
            .row("dead letters", group.deadLetters() + " in " + group.deadLetterTopic())
            .row(
                "last delivered",
                group.positions().stream()
                    .map(MessageId::toString)
                    .collect(Collectors.joining(" ")));
    group
        .policy()
        .ifPresentOrElse(
            policy -> PolicyOptions.describe(policy, table), () -> table.row("policy", "none"));
    table.print();
  }

  private static String stateOf(GroupInfo group) {
    return group.paused() ? "paused" : group.policy().isPresent() ? "active" : "no-policy";
  }
}
