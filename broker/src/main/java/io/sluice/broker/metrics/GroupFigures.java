package io.sluice.broker.metrics;

import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.broker.topic.Topics;
import java.util.List;
import java.util.function.ToLongFunction;

/** What is reported of a group in one partition. It holds the figures that may need the disk. */
record GroupFigures(Topics topics, Group group, long lag, long lagMs, long atLimit) {
  static final List<Column<GroupFigures>> COLUMNS =
      List.of(
          Column.of(
              "sluice_group_lag_messages",
              GroupFigures::lag,
              "Messages that the group has never delivered."),
          Column.of(
              "sluice_group_lag_seconds",
              GroupFigures::lagMs,
              "The age of the oldest message that the group has not acked."),
          column(
              "sluice_group_pending_messages",
              Group::unacked,
              "Messages that the group has delivered and that are not yet acked."),
          column(
              "sluice_group_in_flight_messages",
              Group::inFlight,
              "Messages that consumers have now."),
          column(
              "sluice_group_held_messages",
              group -> group.pending().unownedCount(),
              "Messages that wait for a retry or behind their key."),
          column(
              "sluice_group_consumers",
              group -> group.consumers().size(),
              "Consumer names that the group knows."),
          column(
              "sluice_group_paused",
              group -> group.isPaused() ? 1 : 0,
              "1 while the group is paused."),
          Column.of(
              "sluice_group_at_limit",
              GroupFigures::atLimit,
              "1 while a limit keeps the group from messages that it has not reached."),
          new Column<>(
              "sluice_group_dead_letter_messages",
              GroupFigures::deadLetters,
              "Messages in the group's dead-letter topic.",
              false),
          column(
              "sluice_group_delivered_messages_total",
              group -> group.counters().delivered(),
              "Deliveries, repeated ones included."),
          column(
              "sluice_group_redelivered_messages_total",
              group -> group.counters().redelivered(),
              "Deliveries that were not a message's first."),
          column(
              "sluice_group_acked_messages_total",
              group -> group.counters().acked(),
              "Messages acked."),
          column(
              "sluice_group_dead_lettered_messages_total",
              group -> group.counters().deadLettered(),
              "Messages moved to the group's dead-letter topic."),
          column(
              "sluice_group_discarded_messages_total",
              group -> group.counters().discarded(),
              "Messages that retention removed before the group had acked them."));

  private static Column<GroupFigures> column(
      String name, ToLongFunction<Group> figure, String help) {
    return Column.of(name, figures -> figure.applyAsLong(figures.group), help);
  }

  /** It may put the operation off, if the group stands within a block on disk. */
  static GroupFigures read(Topics topics, Group group, long nowMs) {
    new Prefetch(0).backlogs(List.of(group)).load();
    return new GroupFigures(
        topics,
        group,
        group.undelivered(),
        group.lagMs(nowMs),
        Dispatch.isAtLimit(group, topics.bounds()) ? 1 : 0);
  }

  /** For a group that stands in a damaged block. */
  static GroupFigures withUnknownLag(Topics topics, Group group) {
    return new GroupFigures(topics, group, Column.UNKNOWN, Column.UNKNOWN, Column.UNKNOWN);
  }

  private long deadLetters() {
    return topics.topic(DeadLetters.topicOf(topics, group)).length();
  }
}
