package io.sluice.broker.grpc;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topics;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.PendingMessage;
import io.sluice.v1.ReadRequest;
import io.sluice.v1.ReadResponse;

/** Read and ListPending, which change nothing. */
final class Browsing {
  private final Engine engine;
  private final MessageEncoder encoder;

  Browsing(Engine engine, MessageEncoder encoder) {
    this.engine = engine;
    this.encoder = encoder;
  }

  byte[] read(Topics topics, ReadRequest request) {
    encoder.begin(Fields.maxMessages(request.getMaxMessages()), MessageEncoder.MAX_BYTES);
    EntryId start = Fields.position(request.getStart());
    EntryId end = Fields.position(request.getEnd());
    Stream stream = topics.get(Fields.topic(request.getTopic()));
    // The encoder ends the read, and the entry that it declines begins the next page.
    long count = encoder.room() + 1L;
    Prefetch prefetch = new Prefetch(encoder.maxBytes());
    if (request.getReverse()) {
      EntryId high = request.hasStart() ? start : EntryId.MAX;
      prefetch.backward(stream, end, high, count).load();
      Ranges.backward(stream, end, high, count, encoder);
    } else {
      EntryId high = request.hasEnd() ? end : EntryId.MAX;
      prefetch.forward(stream, start, high, count).load();
      Ranges.forward(stream, start, high, count, encoder);
    }
    ReadResponse.Builder response = ReadResponse.newBuilder();
    EntryId next = encoder.declined();
    if (next != null) {
      response.setNext(Fields.messageId(next));
    }
    return encoder.finish(response.build());
  }

  ListPendingResponse listPending(Topics topics, ListPendingRequest request) {
    int pageSize = Fields.pageSize("max_messages", request.getMaxMessages());
    EntryId start = Fields.position(request.getStart());
    Group group = topics.group(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    long nowMs = engine.nowMs();
    PendingFilter filter = PendingFilter.idleFor(Fields.minIdleMs(request.getMinIdleMs()), nowMs);
    if (!request.getConsumer().isEmpty()) {
      GroupConsumer owner = group.consumer(Fields.consumer(request.getConsumer()));
      if (owner == null) {
        return ListPendingResponse.getDefaultInstance();
      }
      filter = filter.heldBy(owner);
    }
    ListPendingResponse.Builder response = ListPendingResponse.newBuilder();
    group
        .pending()
        .forEach(
            start,
            EntryId.MAX,
            filter,
            pageSize + 1L,
            (id, delivery) -> {
              if (response.getMessagesCount() < pageSize) {
                response.addMessages(describe(id, delivery, nowMs));
              } else {
                response.setNext(Fields.messageId(id));
              }
              return true;
            });
    return response.build();
  }

  private static PendingMessage describe(EntryId id, Delivery delivery, long nowMs) {
    PendingMessage.Builder message =
        PendingMessage.newBuilder().setId(Fields.messageId(id)).setAttempt(delivery.count());
    GroupConsumer owner = delivery.owner();
    if (owner != null) {
      message.setConsumer(owner.name().toString()).setIdleMs(delivery.idleMs(nowMs));
    }
    if (delivery.dueAtMs() != Delivery.NEVER_DUE) {
      message.setDueInMs(Math.max(0, delivery.dueAtMs() - nowMs));
    }
    return message.build();
  }
}
