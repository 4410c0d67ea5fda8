package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Ask;
import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.delivery.MessageSink;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.resp.ReadRequest.Source;
import io.sluice.broker.resp.ReadRequest.Start;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.EntryVisitor;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.IdleReads;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.TileList;
import io.sluice.broker.topic.Budget;
import java.util.Objects;

/**
 * One try at answering XREAD or XREADGROUP. A full reply ends the read early, and what it leaves
 * out stays undelivered, for the next read.
 */
final class ReadReply {
  private final ReadRequest request;
  private final Client client;
  private final Keyspace keyspace;
  private final RespWriter out;
  private final long nowMs;
  private final Budget budget;
  private final int start;
  private long entries;
  private boolean claiming;
  private boolean full;

  ReadReply(ReadRequest request, Client client) {
    this.request = request;
    this.client = client;
    this.keyspace = client.keyspace();
    this.out = client.out();
    this.nowMs = client.nowMs();
    this.budget = client.engine().budget();
    this.claiming = request.minIdleMs != ReadRequest.ABSENT;
    this.start = out.length();
  }

  /** Writes the reply if there is anything to say. A history read lists even an empty stream. */
  boolean write() {
    prefetch();
    int streams = 0;
    for (Source source : request.sources) {
      int streamStart = out.length();
      out.beginStream(source.key());
      int entriesStart = out.length();
      long read = request.group == null ? follow(source) : deliver(source);
      // An empty history means that recovery is over, which a full reply must not claim.
      if (read > 0 || (request.group != null && source.start() == Start.AFTER_ID && !full)) {
        out.wrapInArray(entriesStart, read);
        streams++;
      } else {
        out.rewindTo(streamStart);
      }
    }
    if (streams > 0) {
      out.wrapStreams(start, streams);
    }
    return streams > 0;
  }

  private void prefetch() {
    Prefetch prefetch =
        new Prefetch(Math.min(request.maxBytes, client.engine().limits().replyBytes()));
    long count = Math.min(request.count, request.maxCount);
    for (Source source : request.sources) {
      Stream stream = keyspace.get(source.key());
      if (isDispatched(source)) {
        Dispatch.of(request.groupIn(keyspace, source.key()))
            .plan(request.consumer, atMostInt(count), client.topics().bounds(), nowMs, prefetch);
      } else if (stream != null && stream.hasEntriesOnDiskAlone()) {
        plan(source, stream, count, prefetch);
      }
    }
    prefetch.load();
  }

  /** Tells whether a policy, or a pause, decides what this part of the read gets. */
  private boolean isDispatched(Source source) {
    Group group =
        source.start() == Start.UNDELIVERED ? request.groupIn(keyspace, source.key()) : null;
    return group != null && (group.hasPolicy() || group.isPaused());
  }

  private static int atMostInt(long count) {
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  private void plan(Source source, Stream stream, long count, Prefetch prefetch) {
    EntryId from = Objects.requireNonNullElse(source.after().next(), EntryId.MAX);
    if (request.group == null) {
      if (source.start() == Start.LAST) {
        prefetch.backward(stream, from, EntryId.MAX, 1);
      } else {
        prefetch.forward(stream, from, EntryId.MAX, count);
      }
      return;
    }
    Group group = request.groupIn(keyspace, source.key());
    GroupConsumer consumer = group.consumer(request.consumer);
    if (source.start() != Start.AFTER_ID) {
      if (claiming) {
        prefetch.idle(group, request.minIdleMs, count, nowMs);
      }
      prefetch.unread(group, count);
    } else if (consumer != null) {
      prefetch.pending(group, from, PendingFilter.ALL.heldBy(consumer), count);
    }
  }

  private long follow(Source source) {
    Stream stream = keyspace.get(source.key());
    EntryId from = source.after().next();
    if (stream == null || from == null || !stream.hasEntryAfter(source.after())) {
      return 0;
    }
    return source.start() == Start.LAST
        ? Ranges.backward(stream, from, EntryId.MAX, 1, this::write)
        : Ranges.forward(stream, from, EntryId.MAX, request.count, this::write);
  }

  private long deliver(Source source) {
    Group group = request.groupIn(keyspace, source.key());
    Name consumer = request.consumer;
    boolean hasRoomForNew = budget.hasRoomForDelivery(group);
    boolean recovering = claiming || group.hasPolicy() || source.start() == Start.AFTER_ID;
    boolean admitted = hasRoomForNew || (recovering && budget.tryAdmitRecovery(group, consumer));
    client.reachedLimit |=
        client.inExec && !(source.start() == Start.AFTER_ID ? admitted : hasRoomForNew);
    if (!admitted) {
      return 0; // Not even the consumer's name may be added.
    }
    if (source.start() == Start.AFTER_ID) {
      // As in Redis, CLAIM applies to no stream after one whose history is read.
      claiming = false;
      return GroupReads.readHistory(
          group, consumer, source.after(), request.count, nowMs, this::write, this::writeDeleted);
    }
    if (isDispatched(source)) {
      return dispatch(group);
    }
    long claimed = 0;
    EntryVisitor writer = this::write;
    if (claiming) {
      claimed =
          IdleReads.read(
              group, consumer, request.minIdleMs, request.count, nowMs, this::writeWithPast);
      writer = (entry, deliveryCount) -> writeWithPast(entry, 0, 0);
    }
    // Pending entries flow in a full broker too, since acking them is what frees memory.
    long count = hasRoomForNew ? request.count - claimed : 0;
    return claimed
        + (request.noAck
            ? GroupReads.readNewWithoutAck(group, consumer, count, nowMs, writer)
            : GroupReads.readNew(group, consumer, count, Delivery.NEVER_DUE, nowMs, writer));
  }

  /** The policy times the retries, so CLAIM changes only the form of the reply. */
  private long dispatch(Group group) {
    group.seeConsumer(request.consumer, nowMs);
    PolicySink sink = new PolicySink();
    Dispatch.of(group)
        .deliver(Ask.ofRedisWorker(request.consumer), client.topics().bounds(), nowMs, sink);
    if (request.noAck) {
      sink.taken.drainTo(group::ack);
    }
    return sink.count;
  }

  private final class PolicySink implements MessageSink {
    final TileList taken = new TileList();
    long count;

    @Override
    public int room() {
      return full ? 0 : atMostInt(request.count - count);
    }

    @Override
    public long maxBytes() {
      return request.maxBytes;
    }

    @Override
    public boolean visit(Entry entry, long deliveryCount) {
      if (!(claiming ? writeWithPast(entry, 0, deliveryCount - 1) : write(entry, deliveryCount))) {
        return false;
      }
      taken.add(entry.ms(), entry.seq());
      count++;
      return true;
    }
  }

  private boolean write(Entry entry, long deliveryCount) {
    int entryStart = out.length();
    if (mayAdd()) {
      out.entry(entry);
    }
    return keep(entryStart);
  }

  private boolean writeWithPast(Entry entry, long idleMs, long earlierDeliveries) {
    int entryStart = out.length();
    if (mayAdd()) {
      out.array(4);
      out.idAndFields(entry);
      out.integer(idleMs);
      out.integer(earlierDeliveries);
    }
    return keep(entryStart);
  }

  private boolean writeDeleted(EntryId id) {
    int entryStart = out.length();
    if (mayAdd()) {
      out.array(2);
      out.id(id);
      out.nilArray();
    }
    return keep(entryStart);
  }

  private boolean mayAdd() {
    full |= entries > 0 && (entries == request.maxCount || !out.hasRoom());
    return !full;
  }

  /** The first entry stays whatever its size, or it would hold up the stream for ever. */
  private boolean keep(int entryStart) {
    full |= entries > 0 && out.length() - start > request.maxBytes;
    if (full) {
      out.rewindTo(entryStart);
    } else {
      entries++;
    }
    return !full;
  }
}
