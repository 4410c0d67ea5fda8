package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.AutoClaimResponse;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.ClaimResponse;
import io.sluice.v1.Outcome;
import java.util.List;

/** Claim and AutoClaim. */
final class Claiming {
  /** This many deleted IDs still fit in a reply beside its messages. */
  private static final int MAX_SWEEP = 16_384;

  private final Engine engine;
  private final MessageEncoder encoder;

  Claiming(Engine engine, MessageEncoder encoder) {
    this.engine = engine;
    this.encoder = encoder;
  }

  byte[] claim(Topics topics, ClaimRequest request) {
    Fields.checkBatchSize(request.getIdsCount());
    Name consumer = Fields.consumer(request.getConsumer());
    long nowMs = engine.nowMs();
    ClaimTerms terms =
        ClaimTerms.redelivery(
            Fields.minIdleMs(request.getMinIdleMs()),
            nowMs,
            nowMs + Fields.ackDeadlineMs(request.getAckDeadlineMs()));
    Group group = admit(topics, request.getTopic(), request.getGroup(), consumer);
    List<EntryId> ids = request.getIdsList().stream().map(Fields::item).toList();

    new Prefetch(MessageEncoder.MAX_BYTES).entries(group.stream(), ids).load();
    encoder.begin(Limits.MAX_BATCH_MESSAGES, MessageEncoder.MAX_BYTES);
    ClaimResponse.Builder response = ClaimResponse.newBuilder();
    for (Claims.Result result : Claims.claim(group, consumer, ids, terms, nowMs, encoder)) {
      response.addOutcomes(outcomeOf(result));
    }
    return encoder.finish(response.build());
  }

  byte[] autoClaim(Topics topics, AutoClaimRequest request) {
    Name consumer = Fields.consumer(request.getConsumer());
    int count = Math.min(Fields.maxMessages(request.getMaxMessages()), MAX_SWEEP);
    EntryId start = Fields.position(request.getStart());
    long nowMs = engine.nowMs();
    long dueAtMs = nowMs + Fields.ackDeadlineMs(request.getAckDeadlineMs());
    PendingFilter idle = PendingFilter.idleFor(Fields.minIdleMs(request.getMinIdleMs()), nowMs);
    Group group = admit(topics, request.getTopic(), request.getGroup(), consumer);

    new Prefetch(MessageEncoder.MAX_BYTES).pending(group, start, idle, count).load();
    encoder.begin(count, MessageEncoder.MAX_BYTES);
    Claims.Sweep sweep =
        Claims.claimMatching(group, consumer, start, idle, count, dueAtMs, nowMs, encoder);
    AutoClaimResponse.Builder response = AutoClaimResponse.newBuilder();
    sweep.deleted().forEach(id -> response.addDeleted(Fields.messageId(id)));
    if (sweep.next() != null) {
      response.setNext(Fields.messageId(sweep.next()));
    }
    return encoder.finish(response.build());
  }

  private Group admit(Topics topics, String topic, String groupName, Name consumer) {
    Group group = topics.group(Fields.topic(topic), Fields.group(groupName));
    engine.budget().admitRecovery(group, consumer);
    return group;
  }

  private static Outcome outcomeOf(Claims.Result result) {
    return switch (result) {
      case CLAIMED -> Outcome.OUTCOME_OK;
      case NOT_PENDING -> Outcome.OUTCOME_NOT_PENDING;
      case NOT_IDLE -> Outcome.OUTCOME_NOT_IDLE;
      case DELETED -> Outcome.OUTCOME_DELETED;
      case DECLINED -> Outcome.OUTCOME_REPLY_FULL;
    };
  }
}
