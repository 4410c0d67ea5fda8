package io.sluice.broker.grpc;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topics;
import io.sluice.v1.IdRange;
import io.sluice.v1.PublishResponse;
import io.sluice.v1.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Publish and PublishStream. */
final class Publishing {
  private final Engine engine;
  private final PublishDecoder decoder = new PublishDecoder();
  private final EntryBatch batch = new EntryBatch();

  Publishing(Engine engine) {
    this.engine = engine;
  }

  byte[] publish(Topics topics, ByteBuffer request) {
    PublishDecoder.Envelope envelope;
    try {
      envelope = decoder.decode(request, batch);
    } catch (IOException e) {
      throw Call.undecodable(e);
    }
    Topics.Published published =
        envelope.producer().length() == 0
            ? topics.publish(envelope.topic(), batch, engine.nowMs())
            : topics.publishOnce(
                envelope.producer(), envelope.topic(), envelope.sequence(), batch, engine.nowMs());
    return PublishResponse.newBuilder()
        .addIds(
            IdRange.newBuilder()
                .setFirst(Fields.messageId(published.first()))
                .setCount(published.count()))
        .setDuplicate(published.duplicate())
        .build()
        .toByteArray();
  }

  Call.Handler stream(Call call) {
    return new Call.Handler() {
      @Override
      public void onRequest(ByteBuffer request) {
        Topics topics = call.topics();
        try {
          call.send(publish(topics, request));
        } catch (BrokerException refusal) {
          if (refusal.code().isTemporary()) {
            // The client will send this batch again, so no later one may be stored before it.
            throw refusal;
          }
          Refusal.Builder reply =
              Refusal.newBuilder()
                  .setReason(Statuses.reasonOf(refusal.code()))
                  .setMessage(refusal.getMessage());
          call.send(PublishResponse.newBuilder().setRefusal(reply).build());
        }
      }

      @Override
      public void onRequestsEnded() {
        call.finish();
      }
    };
  }
}
