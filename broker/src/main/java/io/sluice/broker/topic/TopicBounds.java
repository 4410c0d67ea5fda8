package io.sluice.broker.topic;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Bounds;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.keyspace.Layouts;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import java.util.List;

/** What stops a group from reading: memory, and partitions that have been added to its topic. */
record TopicBounds(Keyspace keyspace, Budget budget) implements Bounds {
  @Override
  public boolean hasRoomForNew(Group group) {
    return budget.hasRoomForDelivery(group);
  }

  @Override
  public int heldLimit(Group group) {
    return budget.heldLimit(group.policy());
  }

  /**
   * Adding partitions moves keys between them. So an ordered group reads past that point only once
   * it has finished all that came before it, in every partition.
   */
  @Override
  public EntryId readLimit(Group group) {
    if (!group.policy().ordered() || keyspace.layouts().all().isEmpty()) {
      return EntryId.MAX;
    }
    Layouts.Place place = keyspace.layouts().placeOf(group.stream().key());
    Layout layout = keyspace.layouts().get(place.topic());
    for (int growth = 0; layout != null && growth < layout.growths().size(); growth++) {
      EntryId fence = layout.fence(growth, place.partition());
      if (!group.position().isAfter(fence)
          && !hasFinished(place.topic(), group.name(), layout.growths().get(growth))) {
        return fence;
      }
    }
    return EntryId.MAX;
  }

  private boolean hasFinished(Name topic, Name groupName, List<EntryId> lastIds) {
    for (int partition = 0; partition < lastIds.size(); partition++) {
      // Looking a key up could delete it for its expiry, in the middle of a delivery.
      Stream stream = keyspace.streams().get(Layout.keyOf(topic, partition));
      Group group = stream == null ? null : stream.group(groupName);
      EntryId fence = lastIds.get(partition);
      if (group != null
          && ((fence.isAfter(group.position()) && group.hasUnread())
              || group.pending().firstBetween(EntryId.MIN, fence) != null)) {
        return false;
      }
    }
    return true;
  }
}
