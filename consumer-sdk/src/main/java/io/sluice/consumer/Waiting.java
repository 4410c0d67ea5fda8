package io.sluice.consumer;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The prefetched messages that have not started, and the choice of which start next: the oldest
 * whose keys are free. Guarded by the {@link Lineup}'s lock.
 */
final class Waiting {
  /** Short, since a failure sends the rest of the sequence through the bars again. */
  private static final int FILTERED_SEQUENCE_MESSAGES = 64;

  final MessageQueue queue = new MessageQueue();
  final KeyLines lines = new KeyLines();
  final BarredKeys barred = new BarredKeys();

  private final Shape shape;
  private final Consumer<Message> onGone;
  private Ordering ordering = Ordering.NONE;

  /** The callback hears of each message that leaves other than in a run. */
  Waiting(Shape shape, Consumer<Message> onGone) {
    this.shape = shape;
    this.onGone = onGone;
  }

  void orderBy(Ordering next) {
    ordering = next;
  }

  @Nullable Key keyOf(Message message) {
    return ordering.keyOf(message);
  }

  boolean mayHaveRun() {
    return queue.size() > 0 || lines.hasFree();
  }

  @Nullable Run nextRun(long nowNanos) {
    barred.liftBefore(queue.peek());
    if (shape.sequential() && barred.isEmpty()) {
      return new Run(queue.removeReply(), List.of(), ordering, true, nowNanos);
    }
    Draft draft =
        new Draft(shape.sequential() ? FILTERED_SEQUENCE_MESSAGES : shape.batchMessages());
    lines.unparkInto(draft);
    boolean overlaps = shape.slots() > 1;
    for (Message message; (message = queue.peek()) != null && draft.takes(message); ) {
      queue.remove();
      Key key = overlaps || !barred.isEmpty() ? keyOf(message) : null;
      if (key != null && barred.covers(key, message)) {
        drop(key, message);
      } else if (key != null && overlaps) {
        lines.admit(key, message, draft);
      } else {
        draft.messages.add(message);
      }
    }
    return draft.messages.isEmpty()
        ? null
        : new Run(draft.messages, draft.lines, ordering, shape.sequential(), nowNanos);
  }

  /** Nacks the first message of each key, which takes back the rest, here and in the broker. */
  void reject(List<Message> messages, Nack nack, Results results) {
    Set<Key> keys = new HashSet<>();
    for (Message message : messages) {
      Key key = keyOf(message);
      if (key != null && !keys.add(key)) {
        barred.drop(key, message);
        continue;
      }
      Rejection rejection = new Rejection(message, nack, key);
      results.rejections.add(rejection);
      if (key != null) {
        barred.bar(key, rejection);
        lines.removeParked(
            key,
            parked -> key.equals(keyOf(parked)) && barred.covers(key, parked),
            parked -> drop(key, parked));
      }
    }
  }

  /** Adds the messages that are still ours, as far as is known. */
  void addLiveTo(ReceiptList receipts) {
    lines.forEachParked(receipts::add);
    queue.forEach(
        message -> {
          if (barred.isEmpty() || !barred.covers(keyOf(message), message)) {
            receipts.add(message);
          }
        });
  }

  /** Removes every message, and returns those that the broker may count as ours. */
  ReceiptList clear() {
    ReceiptList recalled = ReceiptList.inAnyOrder();
    barred.clearInto(recalled);
    Consumer<Message> recall = onGone.andThen(recalled::add);
    lines.removeAllParked(recall);
    queue.forEach(recall);
    queue.clear();
    return recalled;
  }

  private void drop(Key key, Message message) {
    barred.drop(key, message);
    onGone.accept(message);
  }
}
