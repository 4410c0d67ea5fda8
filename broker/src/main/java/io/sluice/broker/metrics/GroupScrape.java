package io.sluice.broker.metrics;

import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.topic.BrokerException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads every group's figures for one scrape. A group that stands within a block on disk may have
 * to wait for it, so the figures need not all be of one moment. Confined to the loop.
 */
final class GroupScrape {
  private final Engine engine;
  private final ArrayDeque<Group> unread = new ArrayDeque<>();
  private final List<GroupGauges> gauges = new ArrayList<>();
  private final Promise<List<GroupGauges>> durable = Promise.promise();
  private final ColdReads.Waiter waiter;

  private GroupScrape(Engine engine) {
    this.engine = engine;
    this.waiter = engine.coldReads().newWaiter(this::proceed);
  }

  static Future<List<GroupGauges>> run(Engine engine) {
    GroupScrape scrape = new GroupScrape(engine);
    for (Keyspace keyspace : engine.databases().all()) {
      keyspace.streams().values().forEach(stream -> scrape.unread.addAll(stream.groups().values()));
    }
    scrape.proceed();
    return scrape.durable.future();
  }

  private void proceed() {
    engine.run(
        () -> {
          while (!unread.isEmpty() && read(unread.getFirst())) {
            unread.removeFirst();
          }
          if (unread.isEmpty()) {
            engine.whenDurable(() -> durable.complete(gauges));
          }
        });
  }

  /** Tells whether it is done with the group. */
  private boolean read(Group group) {
    Layouts.Place place = engine.topics(group.stream().database()).placeOf(group);
    try {
      return group.isDiscarded()
          || waiter.attempt(
              () -> {
                new Prefetch(0).backlogs(List.of(group)).load();
                gauges.add(GroupGauges.of(group, place, engine.nowMs()));
              });
    } catch (BrokerException damaged) {
      gauges.add(GroupGauges.withUnknownLag(group, place));
      return true;
    }
  }
}
