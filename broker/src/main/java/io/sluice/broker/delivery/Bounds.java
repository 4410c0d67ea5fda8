package io.sluice.broker.delivery;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;

/** What lies outside a group, and can stop it from reading new messages. */
public interface Bounds {
  boolean hasRoomForNew(Group group);

  /** Returns how many messages the group may have waiting, given the memory that is left. */
  int heldLimit(Group group);

  /** Returns the highest ID that the group may read for now. */
  EntryId readLimit(Group group);
}
