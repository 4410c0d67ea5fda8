package io.sluice.broker.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.v1.ListPendingRequest;
import io.sluice.v1.ListPendingResponse;
import io.sluice.v1.MessageId;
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
    Topic topic = topics.get(Fields.topic(request.getTopic()));
    MessageId newest = TopicRange.endOf(topic);
    TopicRange range =
        request.getReverse()
            ? TopicRange.backward(
                topic, request.hasStart() ? request.getStart() : newest, request.getEnd())
            : TopicRange.forward(
                topic, request.getStart(), request.hasEnd() ? request.getEnd() : newest);
    Stream stream = range.stream();
    if (stream != null) {
      encoder.enterPartition(range.partition());
      // The encoder ends the read, and the entry that it declines begins the next page.
      long count = encoder.room() + 1L;
      Prefetch prefetch = new Prefetch(encoder.maxBytes());
      if (request.getReverse()) {
        prefetch.backward(stream, range.low(), range.high(), count).load();
        Ranges.backward(stream, range.low(), range.high(), count, encoder);
      } else {
        prefetch.forward(stream, range.low(), range.high(), count).load();
        Ranges.forward(stream, range.low(), range.high(), count, encoder);
      }
    }
    ReadResponse.Builder response = ReadResponse.newBuilder();
    MessageId next = range.next(encoder.declined());
    return encoder.finish((next == null ? response : response.setNext(next)).build());
  }

  ListPendingResponse listPending(Topics topics, ListPendingRequest request) {
    int pageSize = Fields.pageSize("max_messages", request.getMaxMessages());
    TopicGroup group =
        topics.group(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    Name consumer = request.getConsumer().isEmpty() ? null : Fields.consumer(request.getConsumer());
    PendingFilter idle =
        PendingFilter.idleFor(Fields.minIdleMs(request.getMinIdleMs()), engine.nowMs());
    ListPendingResponse.Builder response = ListPendingResponse.newBuilder();
    EntryId from = Fields.entryId(request.getStart());
    int partition = Fields.partition(request.getStart(), group.topic());
    for (;
        partition < group.topic().partitions() && !response.hasNext();
        partition++, from = EntryId.MIN) {
      Group part = group.in(partition);
      GroupConsumer owner = part == null || consumer == null ? null : part.consumer(consumer);
      if (part != null && (consumer == null || owner != null)) {
        list(part, partition, from, owner == null ? idle : idle.heldBy(owner), pageSize, response);
      }
    }
    return response.build();
  }

  private void list(
      Group group,
      int partition,
      EntryId from,
      PendingFilter filter,
      int pageSize,
      ListPendingResponse.Builder response) {
    group
        .pending()
        .forEach(
            from,
            EntryId.MAX,
            filter,
            pageSize + 1L - response.getMessagesCount(),
            (id, delivery) -> {
              if (response.getMessagesCount() < pageSize) {
                response.addMessages(
                    describe(Fields.messageId(partition, id), delivery, engine.nowMs()));
              } else {
                response.setNext(Fields.messageId(partition, id));
              }
              return true;
            });
  }

  private static PendingMessage describe(MessageId id, Delivery delivery, long nowMs) {
    PendingMessage.Builder message =
        PendingMessage.newBuilder()
            .setId(id)
            .setAttempt(delivery.count())
            .setFailures(delivery.failures().count())
            .setError(new String(delivery.failures().error().toByteArray(), UTF_8))
            .setHeld(delivery.isLinedUp());
    GroupConsumer owner = delivery.owner();
    if (owner != null) {
      message.setConsumer(owner.name().toString()).setIdleMs(delivery.idleMs(nowMs));
    }
    if (delivery.dueAtMs() < Delivery.DEAD) {
      message.setDueInMs(Math.max(0, delivery.dueAtMs() - nowMs));
    }
    return message.build();
  }
}
