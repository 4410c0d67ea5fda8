package io.sluice.broker.delivery;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Tile;
import java.util.List;
import java.util.OptionalLong;

/** How consumers come and go in a group whose deliveries have deadlines. */
public final class Consumers {
  private static final Name CONNECTION_LOST = Name.of("The consumer's connection was lost.");

  /** Idle names are looked for this often within the time that they may be idle. */
  private static final int CHECKS_PER_EXPIRY = 16;

  private Consumers() {}

  /**
   * Makes everything that a consumer holds due at once, removes it, and returns how much that was.
   */
  public static long dismiss(Group group, Name consumerName) {
    GroupConsumer consumer = group.consumer(consumerName);
    if (consumer == null) {
      return 0;
    }
    long held = consumer.pendingCount();
    group
        .pending()
        .forEachRunOf(consumer, run -> group.hold(run.tile(), run.delivery().waitingUntil(0)));
    group.deleteConsumer(consumerName);
    return held;
  }

  /**
   * The same for one that has vanished. Its oldest message is charged a failure, since one that
   * kills its consumers would otherwise come back for ever.
   */
  public static void dismissLost(Group group, Name consumerName) {
    GroupConsumer consumer = group.consumer(consumerName);
    PendingRun oldest =
        consumer == null
            ? null
            : group.pending().first(EntryId.MIN, PendingFilter.ALL.heldBy(consumer));
    if (oldest != null) {
      group.hold(
          Tile.of(oldest.first()),
          Retries.afterFailure(group, oldest.delivery(), CONNECTION_LOST, OptionalLong.of(0), 0));
    }
    dismiss(group, consumerName);
  }

  /** Gives a consumer's name to a new subscription, and what the name held back to the group. */
  public static void subscribe(Group group, Name consumerName, long nowMs) {
    dismiss(group, consumerName);
    group.putConsumer(consumerName, nowMs, GroupConsumer.NEVER_ACTIVE, true);
  }

  /** Ends subscriptions that have no connection: those of a copy, or from before a restart. */
  public static void dismissSubscribers(Stream stream) {
    for (Group group : stream.groups().values()) {
      group.consumers().values().stream()
          .filter(GroupConsumer::isSubscribed)
          .toList()
          .forEach(consumer -> dismiss(group, consumer.name()));
    }
  }

  /** Removes the names that have been idle too long, and returns when to look again. */
  static long removeIdle(Group group, long nowMs) {
    long expiryMs = group.policy().consumerExpiryMs();
    for (GroupConsumer consumer : List.copyOf(group.consumers().values())) {
      if (consumer.pendingCount() == 0
          && !consumer.isSubscribed()
          && nowMs - consumer.seenAtMs() >= expiryMs) {
        group.deleteConsumer(consumer.name());
      }
    }
    return nowMs + 1 + expiryMs / CHECKS_PER_EXPIRY;
  }
}
