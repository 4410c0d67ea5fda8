package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.stream.Group;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.topic.TopicGroup;
import java.util.HashMap;
import java.util.Map;

/** The port's subscriptions. Each has one consumer name of one group to itself. */
final class Seats {
  private record Seat(Group group, Name consumer) {}

  private final Map<Seat, Call> calls = new HashMap<>();
  private boolean closing;

  /** Ends the subscription that has the name, if one does. */
  void take(TopicGroup group, Name consumer, Call call, long nowMs) {
    Seat seat = new Seat(group.first(), consumer);
    Call earlier = calls.get(seat);
    if (earlier != null) {
      earlier.refuse(
          new BrokerException(
              ErrorCode.CONSUMER_REPLACED,
              "Another subscription has opened as consumer '%s'. Give each its own name."
                  .formatted(consumer)));
    }
    group.parts().forEach(part -> Consumers.subscribe(part, consumer, nowMs));
    calls.put(seat, call);
  }

  /** Gives back what the consumer holds. */
  void leave(TopicGroup group, Name consumer, Call call) {
    calls.remove(new Seat(group.first(), consumer));
    for (Group part : group.parts()) {
      if (part.isDiscarded()) {
        continue;
      }
      if (call.isClientGone() && !closing) {
        Consumers.dismissLost(part, consumer);
      } else {
        Consumers.dismiss(part, consumer);
      }
    }
  }

  /** Notes that the connections that end from now on are not their clients' doing. */
  void close() {
    closing = true;
  }
}
