package io.sluice.broker.http;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.Deliveries;

/** One group's figures at one moment. They are read on the loop, and may be rendered off it. */
record GroupGauges(
    int database, Name topic, Name group, long lag, long pending, long lagMs, long discarded) {

  static GroupGauges of(Group group, long nowMs) {
    return new GroupGauges(
        group.stream().database(),
        group.stream().key(),
        group.name(),
        group.lag(),
        group.pending().count(),
        Deliveries.lagMs(group, nowMs),
        group.discardedMessages());
  }

  void registerIn(MeterRegistry registry) {
    Tags tags = Tags.of("topic", topic.toString(), "partition", "0", "group", group.toString());
    if (database != 0) {
      tags = tags.and("db", Integer.toString(database));
    }
    Gauge.builder("sluice.group.lag.messages", () -> lag)
        .description("Messages that the group has never delivered.")
        .tags(tags)
        .register(registry);
    Gauge.builder("sluice.group.pending.messages", () -> pending)
        .description("Messages that the group has delivered and that are not yet acked.")
        .tags(tags)
        .register(registry);
    Gauge.builder("sluice.group.lag.seconds", () -> lagMs / 1000.0)
        .description("The age of the oldest message that the group has not acked.")
        .tags(tags)
        .register(registry);
    Counter.builder("sluice.group.discarded.messages")
        .description("Messages that retention removed before the group had acked them.")
        .tags(tags)
        .register(registry)
        .increment((double) discarded);
  }
}
