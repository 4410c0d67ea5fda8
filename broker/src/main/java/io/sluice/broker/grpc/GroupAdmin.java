package io.sluice.broker.grpc;

import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.DeadLetters;
import io.sluice.broker.topic.Redrive;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Limits;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.DeleteGroupResponse;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.MessageId;
import io.sluice.v1.PauseGroupRequest;
import io.sluice.v1.RedriveRequest;
import io.sluice.v1.RedriveResponse;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetPolicyRequest;
import java.util.List;
import java.util.Objects;

/** The admin methods that are about groups. */
final class GroupAdmin {
  private final Engine engine;

  GroupAdmin(Engine engine) {
    this.engine = engine;
  }

  io.sluice.v1.Group create(Access access, CreateGroupRequest request) {
    boolean setsPolicy = request.getPolicy().getSerializedSize() > 0;
    access.require(setsPolicy ? Right.ADMIN : Right.CONSUME, Fields.topic(request.getTopic()));
    Topics topics = access.topics();
    Policy policy = Policies.merge(Policy.DEFAULT, request.getPolicy());
    Topic topic = topics.get(Fields.topic(request.getTopic()));
    Fields.partition(request.getAfter(), topic);
    List<EntryId> positions =
        topic.startingPoints(request.getAtEnd() ? null : Fields.entryId(request.getAfter()));
    return describe(
        topics,
        topics.createGroup(topic.name(), Fields.group(request.getGroup()), positions, policy));
  }

  io.sluice.v1.Group describe(Topics topics, DescribeGroupRequest request) {
    TopicGroup group = loaded(find(topics, request.getTopic(), request.getGroup()));
    return GroupDescriptions.withConsumers(topics, group, engine.nowMs());
  }

  io.sluice.v1.Group setPolicy(Topics topics, SetPolicyRequest request) {
    if (request.getRemove()) {
      TopicGroup group = loaded(find(topics, request.getTopic(), request.getGroup()));
      group.removePolicy();
      return describe(topics, group);
    }
    Name topic = Fields.topic(request.getTopic());
    Name name = Fields.group(request.getGroup());
    TopicGroup existing = topics.findGroup(topic, name);
    Group first = existing == null ? null : loaded(existing).first();
    Policy policy =
        Policies.merge(
            first != null && first.hasPolicy() ? first.policy() : Policy.DEFAULT,
            request.getPolicy());
    TopicGroup group = topics.join(topic, name);
    group.setPolicy(policy, engine.nowMs());
    return describe(topics, group);
  }

  io.sluice.v1.Group seek(Topics topics, SeekGroupRequest request) {
    TopicGroup group = find(topics, request.getTopic(), request.getGroup());
    EntryId firstWanted =
        switch (request.getTargetCase()) {
          case ID -> Fields.entryId(request.getId());
          case TIME_MS -> new EntryId(request.getTimeMs(), 0);
          case START, END, TARGET_NOT_SET -> {
            if (!request.getStart() && !request.getEnd()) {
              throw BrokerException.invalid("Say where to seek: set start, end, id or time_ms.");
            }
            yield request.getStart() ? EntryId.MIN : EntryId.MAX;
          }
        };
    int only = request.hasId() ? Fields.partition(request.getId(), group.topic()) : -1;
    EntryId position = Objects.requireNonNullElse(firstWanted.previous(), EntryId.MIN);
    if (only >= 0) {
      loaded(group);
    }
    List<EntryId> positions = group.topic().startingPoints(position);
    TopicGroup whole = group.complete();
    for (int partition = 0; partition < positions.size(); partition++) {
      Group part = Objects.requireNonNull(whole.in(partition));
      if (only < 0 || only == partition) {
        // Past the last ID, it would also pass over messages that are yet to come.
        Upkeep.seek(part, EntryId.min(positions.get(partition), part.stream().lastId()));
      }
    }
    return describe(topics, whole);
  }

  io.sluice.v1.Group pause(Topics topics, PauseGroupRequest request) {
    TopicGroup group = loaded(find(topics, request.getTopic(), request.getGroup()));
    group.setPaused(request.getPaused());
    return describe(topics, group);
  }

  RedriveResponse redrive(Topics topics, RedriveRequest request) {
    int maxMessages =
        Fields.atMost("max_messages", request.getMaxMessages(), Limits.MAX_BATCH_MESSAGES);
    TopicGroup group = find(topics, request.getTopic(), request.getGroup());
    Topic letters = topics.topic(DeadLetters.topicOf(topics, group.first()));
    TopicRange range =
        TopicRange.forward(
            letters,
            request.getStart(),
            request.hasEnd() ? request.getEnd() : TopicRange.endOf(letters));
    RedriveResponse.Builder response = RedriveResponse.newBuilder().setEnd(range.end());
    Stream stream = range.stream();
    EntryId stoppedAt = null;
    if (stream != null) {
      Redrive.Result result =
          Redrive.run(
              topics,
              group,
              stream,
              range.low(),
              range.high(),
              maxMessages == 0 ? Limits.MAX_BATCH_MESSAGES : maxMessages);
      response
          .setRedriven(result.redriven())
          .setSkipped(result.skipped())
          .setGroupFull(result.groupFull());
      stoppedAt = result.next();
    }
    MessageId next = range.next(stoppedAt);
    return (next == null ? response : response.setNext(next)).build();
  }

  DeleteGroupResponse delete(Topics topics, DeleteGroupRequest request) {
    topics.deleteGroup(Fields.topic(request.getTopic()), Fields.group(request.getGroup()));
    return DeleteGroupResponse.getDefaultInstance();
  }

  private static TopicGroup find(Topics topics, String topic, String group) {
    return topics.group(Fields.topic(topic), Fields.group(group));
  }

  /** Reads what describing it takes, since after a change nothing may wait or be refused. */
  private static TopicGroup loaded(TopicGroup group) {
    new Prefetch(0).backlogs(group.parts()).load();
    group.parts().forEach(Group::oldestUnackedId);
    return group;
  }

  private io.sluice.v1.Group describe(Topics topics, TopicGroup group) {
    return GroupDescriptions.of(topics, group, engine.nowMs()).build();
  }
}
