package io.sluice.broker.resp;

import io.sluice.broker.engine.BlockedReader;
import io.sluice.broker.engine.BlockedReaders;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Loop;
import io.sluice.broker.resp.GroupReadRequest.Source;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.EntryVisitor;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupReads;
import org.jspecify.annotations.Nullable;

/** One XREADGROUP, from its start until it is answered. */
final class GroupRead implements BlockedReader {
  private final Engine engine;
  private final GroupReadRequest request;
  private final Client client;
  private final RespWriter out;
  private BlockedReaders.@Nullable Wait wait;
  private Loop.Timer timeout = Loop.Timer.NONE;

  private GroupRead(Engine engine, GroupReadRequest request, Client client) {
    this.engine = engine;
    this.request = request;
    this.client = client;
    this.out = client.out();
  }

  static void start(Engine engine, Arguments args, Client client) {
    GroupReadRequest request =
        GroupReadRequest.parse(args, engine.topics().keyspace(), engine.nowMs());
    for (Source source : request.sources()) {
      if (source.historyAfter() == null) {
        engine.topics().budget().admitDelivery();
      } else {
        engine.topics().budget().admitRecovery(source.group());
      }
    }
    GroupRead read = new GroupRead(engine, request, client);
    if (read.replyIfAny()) {
      return;
    }
    if (request.blockMs() == GroupReadRequest.NO_WAIT) {
      client.out().nilArray();
    } else {
      read.block();
    }
  }

  private void block() {
    client.block(this::stopWaiting);
    wait =
        engine.blockedReaders().block(this, request.sources().stream().map(Source::group).toList());
    if (request.blockMs() > 0) {
      timeout = engine.loop().schedule(request.blockMs(), () -> engine.run(this::timeOut));
    }
  }

  @Override
  public boolean takesRetries() {
    return false;
  }

  @Override
  public void wake() {
    stopWaiting();
    Group deleted =
        request.sources().stream()
            .map(Source::group)
            .filter(Group::isDiscarded)
            .findFirst()
            .orElse(null);
    if (deleted != null) {
      out.error(GroupReadRequest.noGroup(deleted.stream().key(), deleted.name()).text());
    } else if (!replyIfAny()) {
      out.nilArray();
    }
    client.unblock();
  }

  private void timeOut() {
    stopWaiting();
    out.nilArray();
    client.unblock();
  }

  private void stopWaiting() {
    timeout.cancel();
    if (wait != null) {
      wait.cancel();
    }
  }

  /** A history read lists its stream even when that is empty; a read of new entries does not. */
  private boolean replyIfAny() {
    int replyStart = out.length();
    int streams = 0;
    for (Source source : request.sources()) {
      int streamStart = out.length();
      out.array(2);
      out.bulk(source.group().stream().key());
      int entriesStart = out.length();
      long entries = read(source, replyStart);
      if (entries > 0 || source.historyAfter() != null) {
        out.wrapInArray(entriesStart, entries);
        streams++;
      } else {
        out.rewindTo(streamStart);
      }
    }
    if (streams > 0) {
      out.wrapInArray(replyStart, streams);
    }
    return streams > 0;
  }

  /** A full reply ends the read early. What it leaves out stays undelivered, for the next read. */
  private long read(Source source, int replyStart) {
    EntryVisitor writer =
        (entry, deliveryCount) -> {
          boolean fits = out.hasRoom(replyStart);
          if (fits) {
            out.entry(entry);
          }
          return fits;
        };
    Group group = source.group();
    long nowMs = engine.nowMs();
    EntryId after = source.historyAfter();
    if (after != null) {
      return GroupReads.readHistory(
          group,
          request.consumer(),
          after,
          request.count(),
          nowMs,
          writer,
          id -> writeDeleted(id, replyStart));
    }
    return request.noAck()
        ? GroupReads.readNewWithoutAck(group, request.consumer(), request.count(), nowMs, writer)
        : GroupReads.readNew(
            group, request.consumer(), request.count(), Delivery.NEVER_DUE, nowMs, writer);
  }

  private boolean writeDeleted(EntryId id, int replyStart) {
    boolean fits = out.hasRoom(replyStart);
    if (fits) {
      out.array(2);
      out.id(id);
      out.nilArray();
    }
    return fits;
  }
}
