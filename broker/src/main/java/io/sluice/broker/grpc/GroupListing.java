package io.sluice.broker.grpc;

import com.google.protobuf.ByteString;
import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.Prefetch;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.topic.TopicGroup;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.v1.ListGroupsRequest;
import io.sluice.v1.ListGroupsResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;

/** ListGroups, for one topic or for all that the caller may see. */
final class GroupListing {
  private static final int TOPICS_AT_A_TIME = 500;

  /** A group's place in the listing. */
  private record Place(Name topic, Name group) {
    static Place of(Name token) {
      if (token.length() == 0) {
        return new Place(Name.EMPTY, Name.EMPTY);
      }
      try {
        ByteReader in = new ByteReader(token.toByteArray(), 0, token.length());
        return new Place(Name.readFrom(in), Name.readFrom(in));
      } catch (MalformedBytes e) {
        throw BrokerException.invalid("The page_token is not one that ListGroups gave.");
      }
    }

    Name token() {
      ByteWriter out = new ByteWriter(topic.length() + group.length());
      topic.writeTo(out);
      group.writeTo(out);
      return Name.copyOf(out.array(), 0, out.length());
    }
  }

  private final Engine engine;

  GroupListing(Engine engine) {
    this.engine = engine;
  }

  ListGroupsResponse list(Access access, ListGroupsRequest request) {
    Topics topics = access.topics();
    int pageSize = Fields.pageSize("page_size", request.getPageSize());
    Place from = Place.of(Fields.name(request.getPageToken()));
    Map<Name, TopicGroup> found = new LinkedHashMap<>();
    if (request.getTopic().isEmpty()) {
      findEverywhere(access, from, pageSize + 1, found);
    } else {
      Name topic = access.require(Right.MONITOR, Fields.topic(request.getTopic()));
      find(topics, topics.get(topic), from, pageSize + 1, found);
    }
    Prefetch prefetch = new Prefetch(0);
    found.values().stream().limit(pageSize).forEach(group -> prefetch.backlogs(group.parts()));
    prefetch.load();
    ListGroupsResponse.Builder response = ListGroupsResponse.newBuilder();
    ByteString next =
        Pages.visit(
            found.keySet(),
            pageSize,
            token -> {
              io.sluice.v1.Group group =
                  GroupDescriptions.of(
                          topics, Objects.requireNonNull(found.get(token)), engine.nowMs())
                      .build();
              response.addGroups(group);
              return group;
            });
    return response.setNextPageToken(next).build();
  }

  private static void findEverywhere(
      Access access, Place from, int limit, Map<Name, TopicGroup> found) {
    Topics topics = access.topics();
    Name next = from.topic;
    while (next != null && found.size() < limit) {
      NavigableSet<Name> names =
          topics.names(next, TOPICS_AT_A_TIME + 1, name -> access.allows(Right.MONITOR, name));
      next = names.size() > TOPICS_AT_A_TIME ? names.pollLast() : null;
      names.forEach(name -> find(topics, topics.topic(name), from, limit, found));
    }
  }

  private static void find(
      Topics topics, Topic topic, Place from, int limit, Map<Name, TopicGroup> found) {
    if (found.size() < limit) {
      topic
          .groupNames()
          .tailSet(topic.name().equals(from.topic) ? from.group : Name.EMPTY, true)
          .stream()
          .limit(limit - found.size())
          .forEach(
              name ->
                  found.put(
                      new Place(topic.name(), name).token(), topics.group(topic.name(), name)));
    }
  }
}
