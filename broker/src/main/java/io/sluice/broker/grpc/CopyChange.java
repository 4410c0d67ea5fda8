package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.IdRefusal;
import io.sluice.broker.stream.PendingList;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.MessageFields;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import io.sluice.v1.ChangeCopyRequest;
import io.sluice.v1.ChangeCopyResponse;
import io.sluice.v1.CopiedConsumer;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedItems;
import io.sluice.v1.CopiedPending;
import io.sluice.v1.EntrySpan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** One ChangeCopy. Each kind of change checks all of its items before it applies any. */
final class CopyChange {
  // More than a group takes besides its name, and an entry besides its fields.
  private static final int GROUP_BYTES = 512;

  private static final int ENTRY_BYTES = 32;

  private final Topics topics;
  private final ChangeCopyRequest request;
  private final long nowMs;

  CopyChange(Topics topics, ChangeCopyRequest request, long nowMs) {
    this.topics = topics;
    this.request = request;
    this.nowMs = nowMs;
  }

  ChangeCopyResponse apply() {
    Stream copy =
        request.getCreate()
            ? findOrCreate()
            : Copies.get(topics, request.getTopic(), request.getOrigin());
    if (!request.hasSeal()) {
      Copies.requireUnsealed(copy, request.getOrigin());
    }
    switch (request.getChangeCase()) {
      case CREATE, SEAL -> {}
      case COUNTERS -> setCounters(copy, request.getCounters());
      case PUT -> put(copy, ofOneKind(request.getPut()));
      case REMOVE -> remove(copy, ofOneKind(request.getRemove()));
      case REMOVE_ENTRIES -> removeEntries(copy, request.getRemoveEntries().getSpansList());
      case CHANGE_NOT_SET -> throw BrokerException.invalid("The request has no change.");
    }
    // This change has removed the mark, as any does.
    copy.setOrigin(
        request.hasSeal() ? Copies.seal(request.getOrigin()) : Copies.origin(request.getOrigin()));
    return ChangeCopyResponse.getDefaultInstance();
  }

  private Stream findOrCreate() {
    Stream copy = Copies.find(topics, request.getTopic(), request.getOrigin());
    return copy != null
        ? copy
        : Objects.requireNonNull(topics.create(Fields.name(request.getTopic()), 1).partition(0));
  }

  private static CopiedItems ofOneKind(CopiedItems items) {
    int[] counts = {
      items.getEntriesCount(),
      items.getGroupsCount(),
      items.getConsumersCount(),
      items.getPendingCount()
    };
    require(
        IntStream.of(counts).filter(count -> count > 0).count() == 1,
        "The items must be of one kind.");
    Fields.checkBatchSize(IntStream.of(counts).sum());
    return items;
  }

  private void setCounters(Stream copy, CopiedCounters counters) {
    require(counters.getExpiresAtMs() >= 0, "The expiry is negative.");
    new Prefetch(0).backward(copy, EntryId.MIN, EntryId.MAX, 1).load();
    IdRefusal refusal =
        copy.setId(
            Fields.entryId(counters.getLastId()),
            counters.hasEntriesAdded()
                ? OptionalLong.of(counters.getEntriesAdded())
                : OptionalLong.empty(),
            Fields.entryId(counters.getMaxDeletedId()));
    require(refusal == null, "The counters do not fit the copy's entries: " + refusal + ".");
    long expiresAtMs = counters.hasExpiresAtMs() ? counters.getExpiresAtMs() : Keyspace.NO_EXPIRY;
    if (expiresAtMs != topics.keyspace().expiresAtMs(copy)) {
      topics.keyspace().setExpiry(copy, expiresAtMs);
    }
  }

  private void put(Stream copy, CopiedItems items) {
    if (items.getEntriesCount() > 0) {
      append(copy, items.getEntriesList());
    } else if (items.getGroupsCount() > 0) {
      putGroups(copy, items.getGroupsList());
    } else if (items.getConsumersCount() > 0) {
      putConsumers(Copies.group(copy, request.getGroup()), items.getConsumersList());
    } else {
      putPending(Copies.group(copy, request.getGroup()), items.getPendingList());
    }
  }

  private void append(Stream copy, List<CopiedEntry> entries) {
    EntryId last = copy.lastId();
    for (CopiedEntry entry : entries) {
      EntryId id = Fields.entryId(entry.getId());
      if (!id.isAfter(last)) {
        throw BrokerException.invalid(
            "Entry %s does not come after %s. Is another import running?".formatted(id, last));
      }
      require(
          entry.getFieldsCount() > 0 && entry.getFieldsCount() % 2 == 0,
          "An entry needs fields, each with a name and a value.");
      long fieldBytes = 0;
      for (ByteString part : entry.getFieldsList()) {
        fieldBytes += part.size();
      }
      MessageFields.checkSize(fieldBytes, entry.getFieldsCount() / 2);
      last = id;
    }
    admit(request.getSerializedSize() + (long) ENTRY_BYTES * entries.size());

    EntryBatch run = new EntryBatch();
    for (int next = 0; next < entries.size(); run.clear()) {
      EntryId first = Fields.entryId(entries.get(next).getId());
      do {
        pack(entries.get(next++), run);
      } while (next < entries.size()
          && Fields.entryId(entries.get(next).getId()).equals(first.plus(run.count())));
      copy.publish(first, run.count(), run.packed(), topics.keyspace().nodeLimits());
    }
  }

  private static void pack(CopiedEntry entry, EntryBatch run) {
    run.beginEntry();
    for (int i = 0; i < entry.getFieldsCount(); i += 2) {
      byte[] name = entry.getFields(i).toByteArray();
      byte[] value = entry.getFields(i + 1).toByteArray();
      run.addField(name, 0, name.length, value, 0, value.length);
    }
    run.endEntry();
  }

  private void putGroups(Stream copy, List<CopiedGroup> groups) {
    long newBytes = 0;
    for (CopiedGroup item : groups) {
      Name name = Copies.name("group", item.getName());
      require(item.getEntriesRead() >= Group.UNKNOWN_READ_COUNT, "entries_read is below -1.");
      newBytes += copy.group(name) == null ? GROUP_BYTES + name.length() : 0;
    }
    admit(newBytes);
    for (CopiedGroup item : groups) {
      Name name = Fields.name(item.getName());
      EntryId position = Fields.entryId(item.getLastDeliveredId());
      // Creating caps the count at the entries added, and the source's may be above that.
      copy.createGroup(name, position, Group.UNKNOWN_READ_COUNT);
      Objects.requireNonNull(copy.group(name)).moveTo(position, item.getEntriesRead());
    }
  }

  private void putConsumers(Group group, List<CopiedConsumer> consumers) {
    for (CopiedConsumer item : consumers) {
      require(
          item.getSeenAtMs() >= 0 && item.getActiveAtMs() >= GroupConsumer.NEVER_ACTIVE,
          "A consumer's time is negative.");
    }
    admit(newConsumerBytes(group, consumers.stream().map(CopiedConsumer::getName).toList()));
    for (CopiedConsumer item : consumers) {
      group.putConsumer(
          Fields.name(item.getName()), item.getSeenAtMs(), item.getActiveAtMs(), false);
    }
  }

  private void putPending(Group group, List<CopiedPending> pending) {
    long newBytes =
        newConsumerBytes(
            group,
            pending.stream()
                .filter(CopiedPending::hasConsumer)
                .map(CopiedPending::getConsumer)
                .toList());
    for (CopiedPending item : pending) {
      require(
          item.getDeliveries() >= 0 && item.getDeliveredAtMs() >= 0,
          "A delivery's count or time is negative.");
      newBytes +=
          group.pending().get(Fields.entryId(item.getId())) == null
              ? PendingList.SPLIT_ENTRY_BYTES
              : 0;
    }
    admit(newBytes);
    for (CopiedPending item : pending) {
      EntryId id = Fields.entryId(item.getId());
      group.stream().noteUsed(id);
      group.hold(new PendingRun(id, 1, delivery(group, item)));
    }
  }

  private static Delivery delivery(Group group, CopiedPending item) {
    if (!item.hasConsumer()) {
      return Delivery.unowned(item.getDeliveries(), Delivery.NEVER_DUE);
    }
    Name name = Fields.name(item.getConsumer());
    long atMs = item.getDeliveredAtMs();
    GroupConsumer known = group.consumer(name);
    GroupConsumer owner = known != null ? known : group.putConsumer(name, atMs, atMs, false);
    return new Delivery(owner, atMs, item.getDeliveries(), Delivery.NEVER_DUE);
  }

  private static long newConsumerBytes(Group group, List<ByteString> names) {
    return names.stream()
        .distinct()
        .map(name -> Copies.name("consumer", name))
        .filter(name -> group.consumer(name) == null)
        .mapToLong(GroupConsumer::memoryBytes)
        .sum();
  }

  private void remove(Stream copy, CopiedItems items) {
    require(items.getEntriesCount() == 0, "Entries are removed by remove_entries.");
    if (items.getGroupsCount() > 0) {
      items.getGroupsList().forEach(item -> copy.destroyGroup(Fields.name(item.getName())));
    } else {
      Group group = Copies.group(copy, request.getGroup());
      items.getConsumersList().forEach(item -> group.deleteConsumer(Fields.name(item.getName())));
      items.getPendingList().forEach(item -> group.release(Fields.entryId(item.getId()), 1));
    }
  }

  private static void removeEntries(Stream copy, List<EntrySpan> spans) {
    Fields.atMost("The number of spans", spans.size(), Limits.MAX_PAGE_ITEMS);
    List<EntryId> ends = new ArrayList<>();
    for (EntrySpan span : spans) {
      EntryId first = Fields.entryId(span.getFirst());
      EntryId last = Fields.entryId(span.getLast());
      require(!first.isAfter(last), "A span ends before it begins.");
      ends.add(first);
      ends.add(last);
    }
    new Prefetch(0).loadToChange(copy, ends);
    for (int i = 0; i < ends.size(); i += 2) {
      copy.remove(ends.get(i), ends.get(i + 1));
    }
  }

  /** All that an import adds is new data, so none of it may take the room kept for consumers. */
  private void admit(long newBytes) {
    if (newBytes > 0) {
      topics.admit(newBytes, nowMs);
    }
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw BrokerException.invalid(problem);
    }
  }
}
