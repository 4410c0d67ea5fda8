package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Tile;
import io.sluice.broker.stream.Timetable;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.ProducerTable.Source;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import io.sluice.broker.user.User;
import io.sluice.protocol.Limits;
import org.jspecify.annotations.Nullable;

/** Applies one journal frame, through the same methods that made the changes the first time. */
final class EffectReplay {
  private final BrokerState state;
  private final ByteReader in;
  private Keyspace keyspace;
  private @Nullable Stream stream;
  private @Nullable Group group;
  private @Nullable Delivery delivery;

  EffectReplay(BrokerState state, ByteReader frame) {
    this.state = state;
    this.keyspace = state.databases().get(0);
    this.in = frame;
  }

  static void apply(ByteReader frame, BrokerState state) {
    EffectReplay replay = new EffectReplay(state, frame);
    while (frame.hasRemaining()) {
      replay.applyNext();
    }
  }

  void applyNext() {
    switch (Effect.withCode(in.readByte())) {
      case USE_DATABASE -> keyspace = database();
      case USE_STREAM -> stream = keyspace.get(name());
      case USE_GROUP -> group = stream().group(name());
      case USE_DELIVERY -> delivery = Delivery.readFrom(in, group());
      case CREATE_STREAM -> stream = keyspace.getOrCreate(name());
      case DELETE_STREAM -> home().delete(stream().key());
      case CLEAR_DATABASE -> keyspace.clear();
      case RENAME_STREAM -> home().rename(stream(), name());
      case COPY_STREAM -> database().copy(stream(), name());
      case SET_EXPIRY -> home().setExpiry(stream(), in.readVarint());
      case REMEMBER_TOKEN -> stream().idempotentIds().remember(IdempotentIds.Use.readFrom(in));
      case FORGET_TOKENS -> stream().idempotentIds().forgetOld(in.readVarint());
      case COUNT_DUPLICATE -> stream().idempotentIds().countDuplicate();
      case SET_TOKEN_WINDOW ->
          stream().idempotentIds().setWindow(IdempotentIds.Window.readFrom(in));
      case APPEND -> stream().append(id(), count(), sized(), keyspace.nodeLimits());
      case REMOVE -> stream().remove(id(), id());
      case SET_COUNTERS -> stream().setCounters(id(), in.readVarint(), id());
      case SET_RETENTION -> stream().setRetention(Retention.readFrom(in));
      case CREATE_GROUP -> stream().createGroup(name(), id(), in.readVarint());
      case DESTROY_GROUP -> stream().destroyGroup(group().name());
      case MOVE_GROUP -> group().moveTo(id(), in.readVarint());
      case PUT_CONSUMER ->
          group().putConsumer(name(), in.readVarint(), in.readVarint(), in.readByte() != 0);
      case DELETE_CONSUMER -> group().deleteConsumer(name());
      case HOLD -> group().hold(new PendingRun(id(), count(), chosen(delivery, "delivery")));
      case RELEASE -> group().release(id(), count());
      case HOLD_TILE -> group().hold(Tile.readFrom(in), chosen(delivery, "delivery"));
      case RELEASE_TILE -> group().release(Tile.readFrom(in));
      case SET_POLICY -> group().setPolicy(in.readByte() == 0 ? null : Policy.readFrom(in));
      case SET_PAUSED -> group().setPaused(in.readByte() != 0);
      case RETURN_ENTRY -> group().takeReturned(id(), in.readSized());
      case SET_MOVED -> stream().setMoved(Timetable.Mark.readFrom(in));
      case SET_ORIGIN -> stream().setOrigin(name());
      case PUT_LAYOUT -> keyspace.layouts().put(Layout.readFrom(in));
      case REMOVE_LAYOUT -> keyspace.layouts().remove(name());
      case PUT_USER -> state.users().put(User.readFrom(in));
      case REMOVE_USER -> state.users().remove(name().toString());
      case RELEASE_EVERYWHERE -> stream().releaseEverywhere(id());
      case REMEMBER_BATCH ->
          state
              .producers()
              .remember(new Source(keyspace.database(), name(), name()), StoredBatch.readFrom(in));
    }
  }

  private Keyspace database() {
    return state.databases().get(in.readInt(Limits.DATABASES - 1));
  }

  /** Returns the stream's database, which need not be the one in use. */
  private Keyspace home() {
    return state.databases().get(stream().database());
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

  Keyspace keyspace() {
    return keyspace;
  }

  Stream stream() {
    return chosen(stream, "stream");
  }

  Group group() {
    return chosen(group, "group");
  }

  private static <T> T chosen(@Nullable T value, String kind) {
    if (value == null) {
      throw new MalformedBytes("a record is about a " + kind + " that does not exist");
    }
    return value;
  }
}
