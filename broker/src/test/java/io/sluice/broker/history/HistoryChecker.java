package io.sluice.broker.history;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Holds a {@link History} against the broker's promises. It knows nothing of the broker but what
 * clients saw. It assumes that all clocks agree, as on one machine, and that added partitions never
 * bring a key back to one that it has left.
 *
 * <p><b>Stored.</b> A confirmed message is in the topic once, under the ID that was confirmed,
 * however often it was sent with its dedup ID. An unconfirmed one is there at most once, and
 * nothing else is. A delayed one is not stored early. Delays aside, a key's messages are stored in
 * the order in which each producer sent them, and after any that were confirmed before they were
 * sent. The stored order is <em>the key's order</em>.
 *
 * <p><b>Finished.</b> In each group each message is either acked or in dead letters, once. It is
 * acked only by a handler that succeeded, and not delivered afterwards. That handling
 * <em>counts</em>. Over gRPC only a keyed message's last delivery can count. A dead letter was
 * asked for by a handler, or has failed exactly {@code max_attempts} times.
 *
 * <p><b>Deliveries.</b> Delivery is at least once, and can end while the handler is still at work,
 * or before it starts. A handling is <em>excused</em> from the first moment at which the clients'
 * own records allow that: see {@link Excuses}. What the broker did next is never an excuse. Until a
 * handling is excused or has nacked, its message goes to nobody else, its ack is not refused, and
 * it is charged no failure. No attempt is handled twice, even across a kill.
 *
 * <p><b>Order.</b> Two things hold for each key:
 *
 * <ol>
 *   <li>The handlings that count run one after another, in the key's order. Nothing excuses this.
 *   <li>No handler, excused or not, starts a message while an earlier one is unfinished: before the
 *       handling that counts has ended, or the dead letter is stored. The exception is a consumer
 *       that was given several at once and has just itself succeeded with the one before.
 * </ol>
 *
 * <p>So a key's work can be repeated (1 2 3 2 3) but never skips ahead. An excused handler can
 * still be late with a message that another has since finished, which no broker can prevent.
 *
 * <p><b>At once.</b> One consumer never runs two handlers for a key. If two consumers do, then from
 * the first moment one of them is excused, and its ack does not count. XACK names no delivery, so
 * an excused Redis worker's ack may count, and then ends the other's delivery.
 *
 * <p><b>Commits.</b> Each acked input has exactly one output, which the handling that counts made.
 * A dead letter has none. Each key's outputs are stored in the key's order.
 */
final class HistoryChecker {
  private HistoryChecker() {}

  static List<Violation> check(History history) {
    List<Violation> found = new ArrayList<>();
    Map<String, List<History.Stored>> keys = StoredOrder.byKey(history.stored());
    new StorageCheck(history, new Violation.Report("the topic", found)).run(keys.values());
    for (History.Group group : history.groups()) {
      Violation.Report report = new Violation.Report(group.name(), found);
      Excuses excuses = new Excuses(history, group);
      Map<String, Fate> fates = Fate.ofAll(history.stored(), group, report);
      fates.values().forEach(new MessageCheck(group, excuses, report)::run);
      for (List<History.Stored> key : keys.values()) {
        new KeyCheck(key.stream().map(each -> fates.get(each.name())).toList(), excuses, report)
            .run();
      }
      if (group.outputs() != null) {
        OutputCheck.run(group.outputs(), fates, keys, report);
      }
    }
    return found;
  }
}
