package io.sluice.broker.grpc;

import com.google.protobuf.CodedInputStream;
import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Commit;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Limits;
import io.sluice.protocol.Payloads;
import io.sluice.protocol.Tags;
import io.sluice.v1.AckRequest;
import io.sluice.v1.CommitResponse;
import io.sluice.v1.IdRange;
import io.sluice.v1.PublishResponse;
import io.sluice.v1.Receipt;
import io.sluice.v1.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Publish, PublishStream and Commit. */
final class Publishing {
  private final Engine engine;
  private final PublishDecoder decoder = new PublishDecoder();
  private final EntryBatch batch = new EntryBatch();

  Publishing(Engine engine) {
    this.engine = engine;
  }

  byte[] publish(Access access, ByteBuffer request) {
    Commit commit = access.topics().newCommit().publish(decode(access, request, batch));
    return toWire(commit.apply(engine.nowMs()).get(0)).toByteArray();
  }

  /** The batches are decoded in place, and the rest by the generated classes. */
  byte[] commit(Access access, ByteBuffer request) throws IOException {
    Commit commit = access.topics().newCommit();
    CodedInputStream in = Payloads.reader(request);
    int batches = 0;
    long messages = 0;
    long published = 0;
    for (int tag; (tag = in.readTag()) != 0; ) {
      if (tag == Tags.COMMIT_ACK) {
        AckRequest acks = AckRequest.parseFrom(in.readBytes());
        messages += Receipts.messages(acks.getReceiptsList());
        Fields.checkBatchSize(messages);
        addAcks(acks, access, commit);
      } else if (tag == Tags.COMMIT_PUBLISH) {
        Fields.atMost("The number of publishes", ++batches, Limits.MAX_COMMIT_TOPICS);
        int length = PublishDecoder.skipSized(in);
        Commit.Output output =
            decode(
                access,
                request.slice(request.position() + in.getTotalBytesRead() - length, length),
                new EntryBatch());
        published += output.messages().entries().count();
        Fields.checkBatchSize(published);
        commit.publish(output);
      } else {
        PublishDecoder.skip(in, tag);
      }
    }
    CommitResponse.Builder response = CommitResponse.newBuilder();
    commit.apply(engine.nowMs()).forEach(each -> response.addPublished(toWire(each)));
    return response.build().toByteArray();
  }

  private static void addAcks(AckRequest acks, Access access, Commit commit) {
    Name topic = access.require(Right.CONSUME, Fields.topic(acks.getTopic()));
    TopicGroup group = access.topics().group(topic, Fields.group(acks.getGroup()));
    for (Receipt wire : acks.getReceiptsList()) {
      Settlement.Receipt receipt = Receipts.fromWire(wire);
      if (receipt == null || receipt.attempt() == 0) {
        throw BrokerException.invalid(
            "Each receipt in a commit needs the ID and the attempt of its delivery.");
      }
      commit.ack(group, wire.getId().getPartition(), receipt);
    }
  }

  private Commit.Output decode(Access access, ByteBuffer request, EntryBatch entries) {
    try {
      Commit.Output output = decoder.decode(request, entries, engine.nowMs());
      access.require(Right.PUBLISH, output.topic());
      return output;
    } catch (IOException e) {
      throw Call.undecodable(e);
    }
  }

  private static PublishResponse toWire(Commit.Published published) {
    PublishResponse.Builder response =
        PublishResponse.newBuilder().setDuplicate(published.duplicate());
    published
        .placement()
        .forEachRange(
            (partition, first, count, duplicate, delayed) ->
                response.addIds(
                    IdRange.newBuilder()
                        .setFirst(Fields.messageId(partition, first))
                        .setCount(count)
                        .setDuplicate(duplicate)
                        .setDelayed(delayed)));
    return response.build();
  }

  Call.Handler stream(Call call) {
    return new Call.Handler() {
      @Override
      public void onRequest(ByteBuffer request) {
        Access access = call.access();
        try {
          call.send(publish(access, request));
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
