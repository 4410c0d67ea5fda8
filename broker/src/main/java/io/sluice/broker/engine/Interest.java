package io.sluice.broker.engine;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.StreamKey;

/** What a blocked reader waits for. */
public sealed interface Interest {
  /** An entry above an ID, in whichever stream has the key by then. */
  record Tail(StreamKey key, EntryId after) implements Interest {}

  /** Something that a group can deliver. */
  sealed interface OfGroup extends Interest {
    Group group();
  }

  /** New entries. */
  record New(Group group) implements OfGroup {}

  /** New entries, and those that are due again. */
  record NewOrDue(Group group) implements OfGroup {}

  /** New entries, and pending ones that have been idle for this long. */
  record NewOrIdle(Group group, long minIdleMs) implements OfGroup {}
}
