package io.sluice.broker.grpc;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.PolicyClaims;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.protocol.Limits;
import io.sluice.v1.AutoClaimRequest;
import io.sluice.v1.AutoClaimResponse;
import io.sluice.v1.ClaimRequest;
import io.sluice.v1.ClaimResponse;
import io.sluice.v1.MessageId;
import io.sluice.v1.Outcome;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
    int ackDeadlineMs = Fields.ackDeadlineMs(request.getAckDeadlineMs());
    TopicGroup group =
        topics.group(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    List<MessageId> ids = request.getIdsList();
    Map<Group, ClaimTerms> terms = new HashMap<>();
    Prefetch prefetch = new Prefetch(MessageEncoder.MAX_BYTES);
    for (MessageId id : ids) {
      Group part = group.in(id.getPartition());
      if (part != null) {
        terms.computeIfAbsent(
            part,
            first ->
                admit(
                    part, consumer, Fields.minIdleMs(request.getMinIdleMs()), ackDeadlineMs, true));
        prefetch.entry(part.stream(), Fields.entryId(id));
      }
    }
    prefetch.load();
    encoder.begin(Limits.MAX_BATCH_MESSAGES, MessageEncoder.MAX_BYTES);
    ClaimResponse.Builder response = ClaimResponse.newBuilder();
    boolean full = false;
    for (int start = 0, end = 0; start < ids.size(); start = end) {
      int partition = ids.get(start).getPartition();
      while (end < ids.size() && ids.get(end).getPartition() == partition) {
        end++;
      }
      Group part = group.in(partition);
      List<EntryId> stretch = ids.subList(start, end).stream().map(Fields::entryId).toList();
      encoder.enterPartition(partition);
      List<Claims.Result> results =
          full || part == null
              ? Collections.nCopies(
                  stretch.size(), full ? Claims.Result.DECLINED : Claims.Result.NOT_PENDING)
              : Claims.claim(
                  part,
                  consumer,
                  stretch,
                  Objects.requireNonNull(terms.get(part)),
                  engine.nowMs(),
                  encoder);
      full = results.contains(Claims.Result.DECLINED);
      results.forEach(result -> response.addOutcomes(outcomeOf(result)));
    }
    return encoder.finish(response.build());
  }

  /** A reply takes from one partition: the first that has anything idle. */
  byte[] autoClaim(Topics topics, AutoClaimRequest request) {
    Name consumer = Fields.consumer(request.getConsumer());
    int count = Math.min(Fields.maxMessages(request.getMaxMessages()), MAX_SWEEP);
    int ackDeadlineMs = Fields.ackDeadlineMs(request.getAckDeadlineMs());
    PendingFilter idle =
        PendingFilter.idleFor(Fields.minIdleMs(request.getMinIdleMs()), engine.nowMs());
    TopicGroup group =
        topics.group(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    MessageId start =
        firstIdle(
            group,
            Fields.partition(request.getStart(), group.topic()),
            Fields.entryId(request.getStart()),
            idle);
    if (start == null) {
      return AutoClaimResponse.getDefaultInstance().toByteArray();
    }
    int partition = start.getPartition();
    Group part = Objects.requireNonNull(group.in(partition));
    ClaimTerms terms = admit(part, consumer, 0, ackDeadlineMs, false);
    new Prefetch(MessageEncoder.MAX_BYTES).pending(part, Fields.entryId(start), idle, count).load();
    encoder.begin(count, MessageEncoder.MAX_BYTES).enterPartition(partition);
    Claims.Sweep sweep =
        Claims.claimMatching(
            part, consumer, Fields.entryId(start), idle, count, terms, engine.nowMs(), encoder);
    AutoClaimResponse.Builder response = AutoClaimResponse.newBuilder();
    sweep.deleted().forEach(id -> response.addDeleted(Fields.messageId(partition, id)));
    MessageId next =
        sweep.next() != null
            ? Fields.messageId(partition, sweep.next())
            : firstIdle(group, partition + 1, EntryId.MIN, idle);
    return encoder.finish((next == null ? response : response.setNext(next)).build());
  }

  private static @Nullable MessageId firstIdle(
      TopicGroup group, int fromPartition, EntryId from, PendingFilter idle) {
    for (int partition = fromPartition; partition < group.topic().partitions(); partition++) {
      Group part = group.in(partition);
      PendingRun run =
          part == null
              ? null
              : part.pending().first(partition == fromPartition ? from : EntryId.MIN, idle);
      if (run != null) {
        return Fields.messageId(partition, run.first());
      }
    }
    return null;
  }

  private ClaimTerms admit(
      Group group, Name consumer, long minIdleMs, int ackDeadlineMs, boolean byName) {
    engine.budget().admitRecovery(group, consumer);
    return PolicyClaims.withDeadline(
        group, consumer, minIdleMs, ackDeadlineMs, byName, engine.nowMs());
  }

  private static Outcome outcomeOf(Claims.Result result) {
    return switch (result) {
      case CLAIMED -> Outcome.OUTCOME_OK;
      case NOT_PENDING -> Outcome.OUTCOME_NOT_PENDING;
      case NOT_IDLE -> Outcome.OUTCOME_NOT_IDLE;
      case DELETED -> Outcome.OUTCOME_DELETED;
      case HELD -> Outcome.OUTCOME_HELD;
      case DECLINED -> Outcome.OUTCOME_REPLY_FULL;
    };
  }
}
