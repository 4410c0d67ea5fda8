package io.sluice.consumer;

import io.sluice.client.MessageId;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose messages the broker takes back because of a nack: all that arrive before the nack
 * is confirmed. They are dropped as they come up, so a failure costs no search.
 */
final class BarredKeys {
  private static final class Bar {
    final Key key;
    Rejection cause;

    /**
     * An earlier message is not taken back. One can be here if the nacked run outlived a stream.
     */
    MessageId from;

    /**
     * Null once the nack is confirmed. Until then it may turn out to be stale, and to have taken
     * nothing back, so that these must be released.
     */
    @Nullable ReceiptList dropped = ReceiptList.inAnyOrder();

    long confirmedAtNanos;

    Bar(Key key, Rejection cause) {
      this.key = key;
      this.cause = cause;
      this.from = cause.message().id();
    }

    boolean covers(Message message) {
      return arrivedInTime(message) && message.id().compareTo(from) >= 0;
    }

    boolean arrivedInTime(Message message) {
      return dropped != null || message.arrival().nanos() - confirmedAtNanos < 0;
    }
  }

  private final Map<Key, Bar> bars = new HashMap<>();
  private final ArrayDeque<Bar> confirmed = new ArrayDeque<>();

  boolean isEmpty() {
    return bars.isEmpty();
  }

  void bar(Key key, Rejection cause) {
    Bar bar = bars.get(key);
    if (bar != null && bar.dropped != null) {
      bar.cause = cause;
      bar.from = Collections.min(List.of(bar.from, cause.message().id()));
    } else {
      bars.put(key, new Bar(key, cause));
    }
  }

  boolean covers(@Nullable Key key, Message message) {
    Bar bar = bars.get(key);
    return bar != null && bar.covers(message);
  }

  /** Notes that a message which a bar covers will not be handled. */
  void drop(Key key, Message message) {
    Bar bar = bars.get(key);
    if (bar != null && bar.dropped != null) {
      bar.dropped.add(message);
    }
  }

  @SuppressWarnings("ReferenceEquality") // One message can be nacked twice.
  void confirm(Rejection rejection, long nowNanos) {
    Bar bar = bars.get(rejection.key());
    if (bar != null && bar.cause == rejection) {
      bar.dropped = null;
      bar.confirmedAtNanos = nowNanos;
      confirmed.addLast(bar);
    }
  }

  /** Lifts the bars that cover nothing from the oldest queued message on. */
  void liftBefore(@Nullable Message oldest) {
    while (!confirmed.isEmpty()
        && (oldest == null || !confirmed.getFirst().arrivedInTime(oldest))) {
      Bar bar = confirmed.removeFirst();
      bars.remove(bar.key, bar);
    }
  }

  /** Lifts every bar, and adds the dropped messages that may not have been taken back. */
  void clearInto(ReceiptList inDoubt) {
    for (Bar bar : bars.values()) {
      if (bar.dropped != null) {
        inDoubt.addAll(bar.dropped);
      }
    }
    bars.clear();
    confirmed.clear();
  }
}
