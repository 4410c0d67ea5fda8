package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Stream;

/**
 * Deliveries with a deadline.
 *
 * <p>Nothing happens when a deadline or a retry delay runs out: the message is simply due, and the
 * next fetch finds it through the pending list's time index.
 */
public final class Deliveries {
  private Deliveries() {}

  /** Fills the sink with messages that are due again, and then with new ones. */
  public static void fetch(
      Group group, Name consumer, long ackDeadlineMs, long nowMs, Budget budget, MessageSink sink) {
    boolean retrying = hasDue(group, nowMs);
    if (!retrying && !group.hasUnread() && group.consumer(consumer) == null) {
      return; // An empty poll leaves no name behind.
    }
    long dueAtMs = nowMs + ackDeadlineMs;
    PendingFilter due = PendingFilter.dueBy(nowMs);
    new Prefetch(sink.maxBytes())
        .pending(group, EntryId.MIN, due, retrying ? sink.room() : 0)
        .unread(group, sink.room())
        .load();
    // More than one pass is needed only when due messages turn out to have been deleted.
    while (sink.room() > 0 && hasDue(group, nowMs)) {
      Claims.Sweep sweep =
          Claims.claimMatching(
              group, consumer, EntryId.MIN, due, sink.room(), dueAtMs, nowMs, sink);
      if (sweep.next() != null && sweep.deleted().isEmpty()) {
        return; // The reply has ended, and new messages must not pass those that are still due.
      }
    }
    // Only new messages need room. Retries flow regardless, since acking them frees it.
    if (retrying && !budget.hasRoomForDelivery(group)) {
      return;
    }
    if (group.hasUnread()) {
      budget.admitDelivery(group);
    }
    GroupReads.readNew(group, consumer, sink.room(), dueAtMs, nowMs, sink);
  }

  public static boolean hasDue(Group group, long nowMs) {
    return group.pending().first(EntryId.MIN, PendingFilter.dueBy(nowMs)) != null;
  }

  /** Makes everything that a consumer holds due at once, and removes the consumer. */
  public static void dismiss(Group group, Name consumerName) {
    GroupConsumer consumer = group.consumer(consumerName);
    if (consumer == null) {
      return;
    }
    group
        .pending()
        .forEachRunOf(
            consumer, run -> group.hold(run.with(Delivery.unowned(run.delivery().count(), 0))));
    group.deleteConsumer(consumerName);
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

  /** Returns the age, by its ID, of the oldest message that the group has not acked. */
  public static long lagMs(Group group, long nowMs) {
    EntryId oldest = group.oldestUnackedId();
    return oldest == null || Long.compareUnsigned(oldest.ms(), nowMs) > 0 ? 0 : nowMs - oldest.ms();
  }
}
