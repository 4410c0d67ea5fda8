package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Tile;
import io.sluice.broker.topic.BrokerState;
import io.sluice.protocol.Limits;
import java.util.Objects;

/**
 * Shows each record of a frame to a {@link Mender} before it is replayed. Otherwise one record
 * about a lost stream or group would take the rest of its frame along.
 */
final class MendedReplay {
  private final BrokerState state;
  private final Mender mender;
  private final ByteReader frame;
  private final EffectReplay replay;

  private MendedReplay(ByteReader frame, BrokerState state, Mender mender) {
    this.state = state;
    this.mender = mender;
    this.frame = frame;
    this.replay = new EffectReplay(state, frame);
  }

  static void apply(ByteReader frame, BrokerState state, Mender mender) {
    MendedReplay mended = new MendedReplay(frame, state, mender);
    while (frame.hasRemaining()) {
      mended.step();
    }
  }

  private void step() {
    ByteReader ahead = frame.duplicate();
    Effect effect = Effect.withCode(ahead.readByte());
    if (!prepareFor(effect, ahead)) {
      frame.wrap(ahead.array(), ahead.position(), ahead.remaining());
      return;
    }
    replay.applyNext();
    if (effect == Effect.COPY_STREAM) {
      Keyspace target = state.databases().get(ahead.readInt(Limits.DATABASES - 1));
      mender.copied(replay.stream(), Objects.requireNonNull(target.get(Name.readFrom(ahead))));
    }
  }

  /** Tells whether to apply the record. If not, it has been read to its end. */
  private boolean prepareFor(Effect effect, ByteReader in) {
    switch (effect) {
      case USE_STREAM -> provideStream(Name.readFrom(in));
      case USE_GROUP -> provideGroup(Name.readFrom(in));
      case USE_DELIVERY -> provideOwner(in);
      case CREATE_STREAM -> mender.creatingStream(replay.keyspace(), Name.readFrom(in));
      case APPEND -> mender.appending(replay.stream(), EntryId.readFrom(in));
      case REMOVE -> mender.removing(replay.stream(), EntryId.readFrom(in), EntryId.readFrom(in));
      case SET_COUNTERS -> mender.settingLastId(replay.stream(), EntryId.readFrom(in));
      // If there is one, the record that destroyed it has been lost.
      case CREATE_GROUP -> replay.stream().destroyGroup(Name.readFrom(in));
      case HOLD, RELEASE ->
          mender.delivered(
              replay.group(), EntryId.readFrom(in).plus(in.readInt(Integer.MAX_VALUE) - 1));
      case HOLD_TILE, RELEASE_TILE -> mender.delivered(replay.group(), Tile.readFrom(in).last());
      case MOVE_GROUP -> {
        EntryId position = EntryId.readFrom(in);
        in.readVarint();
        return mender.mayMove(replay.group(), position);
      }
      case DELETE_CONSUMER -> {
        return mender.mayDeleteConsumer(replay.group(), Name.readFrom(in));
      }
      default -> {}
    }
    return true;
  }

  private void provideStream(Name key) {
    if (replay.keyspace().get(key) == null) {
      mender.missingStream(replay.keyspace(), key);
    }
  }

  private void provideGroup(Name name) {
    if (replay.stream().group(name) == null) {
      mender.missingGroup(replay.stream(), name);
    }
  }

  private void provideOwner(ByteReader delivery) {
    Group group = replay.group();
    Delivery read = Delivery.readFrom(delivery, name -> group.seeConsumer(name, 0));
    if (read.owner() != null) {
      group.seeConsumer(read.owner().name(), read.deliveredAtMs());
    }
  }
}
