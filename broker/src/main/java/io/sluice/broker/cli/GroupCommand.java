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
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice group}. */
@Command(
    name = "group",
    description = "Shows groups, sets their policies, and moves or pauses them.")
final class GroupCommand {
  private static final Layout<GroupInfo.Member> CONSUMER =
      new Layout<GroupInfo.Member>()
          .column("CONSUMER", "consumer", GroupInfo.Member::name)
          .column("PENDING", "pending", GroupInfo.Member::pending)
          .column("IDLE", "idle_ms", GroupInfo.Member::idle);

  private static final Layout<GroupInfo> PAGE = layout(true);

  @Command(
      name = "set",
      description = {
        "Changes a group's policy. A setting that is left out stays as it is.",
        "A missing topic or group is created, and a group with no policy gets one."
      })
  void set(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Mixin GroupArguments group,
      @Mixin PolicyOptions options) {
    Policy changes = options.toChanges();
    output.show(
        PAGE,
        server.ask(
            admin ->
                options.noPolicy
                    ? admin.removePolicy(group.topic, group.name)
                    : admin.setPolicy(group.topic, group.name, changes)));
  }

  @Command(name = "list", description = "Shows how far behind each group is.")
  void list(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Parameters(arity = "0..1", paramLabel = "TOPIC", description = "Only this topic's groups.")
          @Nullable String topic) {
    output.list(
        layout(topic == null),
        server.ask(admin -> topic == null ? admin.listGroups() : admin.listGroups(topic)));
  }

  @Command(name = "show", description = "Shows a group's figures, policy and consumers.")
  void show(@Mixin ServerOption server, @Mixin OutputOption output, @Mixin GroupArguments group) {
    output.show(
        PAGE.detail("consumers", info -> CONSUMER.ofAll(info.consumers())),
        server.ask(admin -> admin.describeGroup(group.topic, group.name)));
  }

  @Command(
      name = "seek",
      description = "Moves a group back or forward, and forgets what it has pending.")
  void seek(
      @Mixin ServerOption server,
      @Mixin OutputOption output,
      @Mixin GroupArguments group,
      @Parameters(
              index = "2",
              paramLabel = "POSITION",
              description =
                  "start, end, a message's ID, a time such as 2026-03-01T09:00:00Z, or a time ago such as 2h. An ID moves only its partition.")
          String position) {
    output.show(PAGE, server.ask(seekTo(position, group.topic, group.name)));
  }

  @Command(name = "pause", description = "Stops a group's deliveries. Acks still count.")
  void pause(@Mixin ServerOption server, @Mixin OutputOption output, @Mixin GroupArguments group) {
    output.show(PAGE, server.ask(admin -> admin.pause(group.topic, group.name)));
  }

  @Command(name = "resume", description = "Lets a paused group's deliveries go on.")
  void resume(@Mixin ServerOption server, @Mixin OutputOption output, @Mixin GroupArguments group) {
    output.show(PAGE, server.ask(admin -> admin.resume(group.topic, group.name)));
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

  private static Layout<GroupInfo> layout(boolean withTopic) {
    Layout<GroupInfo> empty = new Layout<>();
    return (withTopic
            ? empty.column("TOPIC", "topic", GroupInfo::topic)
            : empty.jsonOnly("topic", GroupInfo::topic))
        .column("GROUP", "group", GroupInfo::name)
        .column("LAG", "lag", GroupInfo::lag)
        .column("PENDING", "pending", GroupInfo::pending)
        .detail("in_flight", GroupInfo::inFlight)
        .column("HELD", "held", GroupInfo::held)
        .detail("oldest_unacked_ms", GroupInfo::oldestUnacked)
        .column("DEAD", "dead_letters", GroupInfo::deadLetters)
        .detail("dead_letter_topic", GroupInfo::deadLetterTopic)
        .column("CONSUMERS", "consumer_count", GroupInfo::consumerCount)
        .column("STATE", "state", GroupCommand::stateOf)
        .detail("last_delivered", GroupInfo::positions)
        .shownAs(
            group ->
                group.positions().stream()
                    .map(MessageId::toString)
                    .collect(Collectors.joining(" ")))
        .jsonOnly("delivered", GroupInfo::delivered)
        .jsonOnly("redelivered", GroupInfo::redelivered)
        .jsonOnly("acked", GroupInfo::acked)
        .detail("policy", group -> group.policy().map(PolicyOptions.LAYOUT::of))
        .shownAs(group -> group.policy().<Object>map(PolicyOptions.LAYOUT::of).orElse("none"));
  }

  private static String stateOf(GroupInfo group) {
    return group.paused() ? "paused" : group.policy().isPresent() ? "active" : "no-policy";
  }
}
