package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topics;
import io.sluice.v1.CopiedConsumer;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedItems;
import io.sluice.v1.CopiedPending;
import io.sluice.v1.DescribeCopyRequest;
import io.sluice.v1.DescribeCopyResponse;
import io.sluice.v1.ReadCopyRequest;
import java.util.function.Consumer;

/** DescribeCopy and ReadCopy. */
final class CopyReads {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int PAGE_ITEMS = 5000;

  private final CopiedItems.Builder page = CopiedItems.newBuilder();
  private final int maxItems;
  private int items;
  private int bytes;

  private CopyReads(int limit) {
    maxItems = limit > 0 ? Math.min(limit, PAGE_ITEMS) : PAGE_ITEMS;
  }

  static DescribeCopyResponse describe(Topics topics, DescribeCopyRequest request) {
    Stream copy = Copies.find(topics, request.getTopic(), request.getOrigin());
    if (copy == null) {
      return DescribeCopyResponse.getDefaultInstance();
    }
    CopiedCounters.Builder counters =
        CopiedCounters.newBuilder()
            .setLastId(Fields.messageId(0, copy.lastId()))
            .setEntriesAdded(copy.entriesAdded())
            .setMaxDeletedId(Fields.messageId(0, copy.maxDeletedId()));
    long expiresAtMs = topics.keyspace().expiresAtMs(copy);
    if (expiresAtMs != Keyspace.NO_EXPIRY) {
      counters.setExpiresAtMs(expiresAtMs);
    }
    return DescribeCopyResponse.newBuilder().setCounters(counters).setLength(copy.length()).build();
  }

  static CopiedItems read(Topics topics, ReadCopyRequest request) {
    Stream copy = Copies.get(topics, request.getTopic(), request.getOrigin());
    CopyReads reads = new CopyReads(request.getLimit());
    switch (request.getFromCase()) {
      case ENTRIES_FROM -> reads.entries(copy, Fields.entryId(request.getEntriesFrom()));
      case GROUPS_FROM -> reads.groups(copy, Fields.name(request.getGroupsFrom()));
      case CONSUMERS_FROM ->
          reads.consumers(
              Copies.group(copy, request.getGroup()), Fields.name(request.getConsumersFrom()));
      case PENDING_FROM ->
          reads.pending(
              Copies.group(copy, request.getGroup()), Fields.entryId(request.getPendingFrom()));
      case FROM_NOT_SET -> throw BrokerException.invalid("The request does not say what to read.");
    }
    return reads.page.build();
  }

  private void entries(Stream copy, EntryId from) {
    new Prefetch(PAGE_BYTES).forward(copy, from, EntryId.MAX, maxItems + 1).load();
    Ranges.forward(
        copy,
        from,
        EntryId.MAX,
        Long.MAX_VALUE,
        (entry, count) -> offer(item(entry), page::addEntries));
  }

  private void groups(Stream copy, Name from) {
    for (Group group : copy.groups().tailMap(from, true).values()) {
      if (!offer(item(group), page::addGroups)) {
        return;
      }
    }
  }

  private void consumers(Group group, Name from) {
    for (GroupConsumer consumer : group.consumers().tailMap(from, true).values()) {
      if (!offer(item(consumer), page::addConsumers)) {
        return;
      }
    }
  }

  private void pending(Group group, EntryId from) {
    group
        .pending()
        .forEach(
            from,
            EntryId.MAX,
            PendingFilter.ALL,
            Long.MAX_VALUE,
            (id, delivery) -> offer(item(id, delivery), page::addPending));
  }

  /** Adds an item, and tells whether there was room. There always is for the first. */
  private <T extends MessageLite> boolean offer(T item, Consumer<T> add) {
    bytes += item.getSerializedSize();
    if (++items > 1 && (items > maxItems || bytes > PAGE_BYTES)) {
      page.setMore(true);
      return false;
    }
    add.accept(item);
    return true;
  }

  private static CopiedEntry item(Entry entry) {
    CopiedEntry.Builder item = CopiedEntry.newBuilder().setId(Fields.messageId(0, entry.id()));
    while (entry.nextField()) {
      item.addFields(ByteString.copyFrom(entry.bytes(), entry.nameOffset(), entry.nameLength()));
      item.addFields(ByteString.copyFrom(entry.bytes(), entry.valueOffset(), entry.valueLength()));
    }
    return item.build();
  }

  private static CopiedGroup item(Group group) {
    return CopiedGroup.newBuilder()
        .setName(Fields.bytes(group.name()))
        .setLastDeliveredId(Fields.messageId(0, group.position()))
        .setEntriesRead(group.entriesRead())
        .build();
  }

  private static CopiedConsumer item(GroupConsumer consumer) {
    return CopiedConsumer.newBuilder()
        .setName(Fields.bytes(consumer.name()))
        .setSeenAtMs(consumer.seenAtMs())
        .setActiveAtMs(consumer.activeAtMs())
        .build();
  }

  private static CopiedPending item(EntryId id, Delivery delivery) {
    CopiedPending.Builder item =
        CopiedPending.newBuilder().setId(Fields.messageId(0, id)).setDeliveries(delivery.count());
    GroupConsumer owner = delivery.owner();
    if (owner != null) {
      item.setConsumer(Fields.bytes(owner.name())).setDeliveredAtMs(delivery.deliveredAtMs());
    }
    return item.build();
  }
}
