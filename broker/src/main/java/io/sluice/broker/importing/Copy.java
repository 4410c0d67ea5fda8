package io.sluice.broker.importing;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.sluice.broker.stream.EntryId;
import io.sluice.client.internal.Rpc;
import io.sluice.v1.ChangeCopyRequest;
import io.sluice.v1.CopiedConsumer;
import io.sluice.v1.CopiedCounters;
import io.sluice.v1.CopiedEntry;
import io.sluice.v1.CopiedGroup;
import io.sluice.v1.CopiedItems;
import io.sluice.v1.CopiedPending;
import io.sluice.v1.DescribeCopyRequest;
import io.sluice.v1.DescribeCopyResponse;
import io.sluice.v1.EntrySpan;
import io.sluice.v1.EntrySpans;
import io.sluice.v1.ReadCopyRequest;
import io.sluice.v1.Seal;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stream's copy in the broker. One change is under way while the next is gathered, and each call
 * waits for it first, so they take effect in order and a failure stops what follows.
 */
final class Copy {
  private static final int BATCH_BYTES = 1 << 20;
  private static final int BATCH_ITEMS = 5000;

  private final Target target;
  private final ByteString topic;
  private final String origin;
  private CompletableFuture<Void> lastChange = CompletableFuture.completedFuture(null);

  Copy(Target target, ByteString topic, String origin) {
    this.target = target;
    this.topic = topic;
    this.origin = origin;
  }

  DescribeCopyResponse describe() {
    settle();
    return target.ask(
        Rpc.DESCRIBE_COPY,
        DescribeCopyRequest.newBuilder().setTopic(topic).setOrigin(origin).build(),
        DescribeCopyResponse::parseFrom);
  }

  Cursor<CopiedEntry> entries(EntryId from) {
    return new Pages<>(Kind.ENTRIES, ReadCopyRequest.newBuilder().setEntriesFrom(Ids.toWire(from)));
  }

  /** Returns the first entry that is not before an ID. */
  @Nullable CopiedEntry firstEntry(EntryId from) {
    return new Pages<>(
            Kind.ENTRIES, ReadCopyRequest.newBuilder().setEntriesFrom(Ids.toWire(from)).setLimit(1))
        .next();
  }

  Cursor<CopiedGroup> groups() {
    return new Pages<>(Kind.GROUPS, ReadCopyRequest.newBuilder().setGroupsFrom(ByteString.EMPTY));
  }

  Cursor<CopiedConsumer> consumers(ByteString group) {
    return new Pages<>(
        Kind.CONSUMERS,
        ReadCopyRequest.newBuilder().setGroup(group).setConsumersFrom(ByteString.EMPTY));
  }

  Cursor<CopiedPending> pending(ByteString group) {
    return new Pages<>(
        Kind.PENDING,
        ReadCopyRequest.newBuilder().setGroup(group).setPendingFrom(Ids.toWire(EntryId.MIN)));
  }

  void create() {
    change(ChangeCopyRequest.newBuilder().setCreate(true));
  }

  void seal() {
    change(ChangeCopyRequest.newBuilder().setSeal(Seal.getDefaultInstance()));
  }

  void setCounters(CopiedCounters counters) {
    change(ChangeCopyRequest.newBuilder().setCounters(counters));
  }

  void removeEntries(List<EntrySpan> spans) {
    change(
        ChangeCopyRequest.newBuilder()
            .setRemoveEntries(EntrySpans.newBuilder().addAllSpans(spans)));
  }

  /** The group matters only for consumers and pending entries, here and in {@link #removals}. */
  <T extends MessageLite> Batch<T> puts(Kind<T> kind, ByteString group) {
    return new Batch<>(
        kind, items -> change(ChangeCopyRequest.newBuilder().setGroup(group).setPut(items)));
  }

  <T extends MessageLite> Batch<T> removals(Kind<T> kind, ByteString group) {
    return new Batch<>(
        kind, items -> change(ChangeCopyRequest.newBuilder().setGroup(group).setRemove(items)));
  }

  /** Waits until every change that was sent is on the broker's disk. */
  void settle() {
    Target.await(lastChange);
  }

  private void change(ChangeCopyRequest.Builder request) {
    settle();
    lastChange = target.change(request.setTopic(topic).setOrigin(origin).build());
  }

  /** Gathers items into requests of a bounded size. */
  static final class Batch<T extends MessageLite> {
    private final Kind<T> kind;
    private final Consumer<CopiedItems> send;
    private final CopiedItems.Builder items = CopiedItems.newBuilder();
    private int count;
    private int bytes;

    private Batch(Kind<T> kind, Consumer<CopiedItems> send) {
      this.kind = kind;
      this.send = send;
    }

    void add(T item) {
      if (count == BATCH_ITEMS || bytes + item.getSerializedSize() > BATCH_BYTES) {
        flush();
      }
      kind.add().accept(items, item);
      count++;
      bytes += item.getSerializedSize();
    }

    void flush() {
      if (count > 0) {
        send.accept(items.build());
        items.clear();
        count = 0;
        bytes = 0;
      }
    }
  }

  private final class Pages<T extends MessageLite> implements Cursor<T> {
    private final Kind<T> kind;
    private final ReadCopyRequest.Builder request;
    private Iterator<T> page = Collections.emptyIterator();
    private boolean more = true;

    Pages(Kind<T> kind, ReadCopyRequest.Builder request) {
      this.kind = kind;
      this.request = request.setTopic(topic).setOrigin(origin);
    }

    @Override
    public @Nullable T next() {
      if (!page.hasNext() && more) {
        settle();
        CopiedItems reply = target.ask(Rpc.READ_COPY, request.build(), CopiedItems::parseFrom);
        List<T> items = kind.itemsOf().apply(reply);
        page = items.iterator();
        more = reply.getMore();
        if (more) {
          kind.resume().accept(request, items.get(items.size() - 1));
        }
      }
      return page.hasNext() ? page.next() : null;
    }
  }
}
