package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.ProducerTable.Source;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import io.sluice.broker.topic.Topics;
import org.jspecify.annotations.Nullable;

/** Applies one journal frame, through the same methods that made the changes the first time. */
final class EffectReplay {
  private final Topics topics;
  private final Keyspace keyspace;
  private final ByteReader in;
  private @Nullable Stream stream;
  private @Nullable Group group;
  private @Nullable Delivery delivery;

  private EffectReplay(Topics topics, ByteReader frame) {
    this.topics = topics;
    this.keyspace = topics.keyspace();
    this.in = frame;
  }

  static void apply(ByteReader frame, Topics topics) {
    EffectReplay replay = new EffectReplay(topics, frame);
    while (frame.hasRemaining()) {
      replay.apply(Effect.withCode(frame.readByte()));
    }
  }

  private void apply(Effect effect) {
    switch (effect) {
      case USE_STREAM -> stream = keyspace.get(name());
      case USE_GROUP -> group = stream().group(name());
      case USE_DELIVERY -> delivery = Delivery.readFrom(in, group());
      case CREATE_STREAM -> stream = keyspace.getOrCreate(name());
      case DELETE_STREAM -> keyspace.delete(stream().key());
      case APPEND -> stream().append(id(), count(), sized(), keyspace.nodeLimits());
      case REMOVE -> stream().remove(id(), id());
      case SET_COUNTERS -> stream().setCounters(id(), in.readVarint(), id());
      case CREATE_GROUP -> stream().createGroup(name(), id(), in.readVarint());
      case DESTROY_GROUP -> stream().destroyGroup(group().name());
      case MOVE_GROUP -> group().moveTo(id(), in.readVarint());
      case PUT_CONSUMER ->
          group().putConsumer(name(), in.readVarint(), in.readVarint(), in.readByte() != 0);
      case DELETE_CONSUMER -> group().deleteConsumer(name());
      case HOLD -> group().hold(new PendingRun(id(), count(), chosen(delivery, "delivery")));
      case RELEASE -> group().release(id(), count());
      case REMEMBER_BATCH ->
          topics
              .producers()
              .remember(
                  new Source(name(), name()),
                  new StoredBatch(in.readVarint(), id(), count(), in.readVarint()));
    }
  }

  private Name name() {
    return Name.readFrom(in);
  }

  private EntryId id() {
    return EntryId.readFrom(in);
  }

  private int count() {
    return in.readInt(Integer.MAX_VALUE);
  }

  private ByteReader sized() {
    int size = in.skipSized();
    return new ByteReader(in.array(), in.position() - size, size);
  }

  private Stream stream() {
    return chosen(stream, "stream");
  }

  private Group group() {
    return chosen(group, "group");
  }

  private static <T> T chosen(@Nullable T value, String kind) {
    if (value == null) {
      throw new MalformedBytes("a record is about a " + kind + " that does not exist");
    }
    return value;
  }
}
