package io.sluice.broker.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.Group;

/** One group's figures at one moment. They are read on the loop, and may be rendered off it. */
record GroupGauges(
    int database,
    Layouts.Place place,
    Name group,
    double lag,
    long pending,
    double lagMs,
    long discarded) {

  static GroupGauges of(Group group, Layouts.Place place, long nowMs) {
    return of(group, place, (double) group.undelivered(), (double) group.lagMs(nowMs));
  }

  /** For a group that stands in a damaged block. */
  static GroupGauges withUnknownLag(Group group, Layouts.Place place) {
    return of(group, place, Double.NaN, Double.NaN);
  }

  private static GroupGauges of(Group group, Layouts.Place place, double lag, double lagMs) {
    return new GroupGauges(
        group.stream().database(),
        place,
        group.name(),
        lag,
        group.unacked(),
        lagMs,
        group.counters().discarded());
  }

  void registerIn(MeterRegistry registry) {
    Tags tags =
        Tags.of(
            "topic",
            place.topic().toString(),
            "partition",
            Integer.toString(place.partition()),
            "group",
            group.toString());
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
