package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.StreamKey;
import io.sluice.broker.topic.TopicGroup;
import java.util.List;

/** What a blocked reader waits for. */
public sealed interface Interest {
  /** Returns what a gRPC consumer waits for: anything that any partition can give it. */
  static List<NewOrDue> inAll(TopicGroup group, Name consumer) {
    return group.parts().stream().map(part -> new NewOrDue(part, consumer)).toList();
  }

  /** An entry above an ID, in whichever stream has the key by then. */
  record Tail(StreamKey key, EntryId after) implements Interest {}

  /** Something that a group can deliver. If it has a policy, that alone decides what. */
  sealed interface OfGroup extends Interest {
    Group group();

    Name consumer();
  }

  /** New entries. */
  record New(Group group, Name consumer) implements OfGroup {}

  /** New entries, and those that are due again. */
  record NewOrDue(Group group, Name consumer) implements OfGroup {}

  /** New entries, and pending ones that have been idle for this long. */
  record NewOrIdle(Group group, Name consumer, long minIdleMs) implements OfGroup {}
}
