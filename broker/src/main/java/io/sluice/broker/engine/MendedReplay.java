package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import io.sluice.protocol.Limits;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Hands a frame to {@link EffectReplay} one record at a time, and shows each to a {@link Mender}
 * first. Otherwise one record about a lost stream or group would take the rest of its frame along.
 */
final class MendedReplay {
  private final BrokerState state;
  private final Mender mender;
  private final ByteReader in;

  /** One record, after the {@code USE} records that it depends on. */
  private final ByteWriter single = new ByteWriter(0);

  private Keyspace keyspace;
  private @Nullable Stream stream;
  private @Nullable Group group;
  private @Nullable Delivery delivery;
  private int recordStart;

  private MendedReplay(ByteReader frame, BrokerState state, Mender mender) {
    this.state = state;
    this.mender = mender;
    this.in = frame;
    this.keyspace = state.databases().get(0);
  }

  static void apply(ByteReader frame, BrokerState state, Mender mender) {
    MendedReplay replay = new MendedReplay(frame, state, mender);
    while (frame.hasRemaining()) {
      replay.recordStart = frame.position();
      replay.step(Effect.withCode(frame.readByte()));
    }
  }

  private void step(Effect effect) {
    switch (effect) {
      case USE_DATABASE -> keyspace = database();
      case USE_STREAM -> useStream(name());
      case USE_GROUP -> useGroup(name());
      case USE_DELIVERY -> useDelivery();
      case CREATE_STREAM -> createStream(name());
      case COPY_STREAM -> copyStream(database(), name());
      case APPEND -> {
        mender.appending(stream(), id());
        in.readVarint();
        in.skipSized();
        applyRecord();
      }
      case REMOVE -> {
        mender.removing(stream(), id(), id());
        applyRecord();
      }
      case SET_COUNTERS -> {
        mender.settingLastId(stream(), id());
        applyRecordOfUnknownLength();
      }
      case CREATE_GROUP -> {
        // If there is one, the record that destroyed it has been lost.
        stream().destroyGroup(name());
        applyRecordOfUnknownLength();
      }
      case MOVE_GROUP -> {
        boolean allowed = mender.mayMove(group(), id());
        in.readVarint();
        if (allowed) {
          applyRecord();
        }
      }
      case DELETE_CONSUMER -> {
        if (mender.mayDeleteConsumer(group(), name())) {
          applyRecord();
        }
      }
      case HOLD, RELEASE -> {
        mender.delivered(group(), id().plus(in.readInt(Integer.MAX_VALUE) - 1));
        applyRecord();
      }
      case REMEMBER_BATCH -> {
        in.skipSized();
        in.skipSized();
        StoredBatch.readFrom(in);
        applyRecord();
      }
      default -> applyRecordOfUnknownLength();
    }
  }

  private void useStream(Name key) {
    Stream found = keyspace.get(key);
    stream = found != null ? found : mender.missingStream(keyspace, key);
    group = null;
  }

  private void useGroup(Name name) {
    Group found = stream().group(name);
    group = found != null ? found : mender.missingGroup(stream(), name);
  }

  private void useDelivery() {
    ByteReader ahead = new ByteReader(in.array(), in.position(), in.remaining());
    ahead.readVarint();
    ahead.readVarint();
    if (ahead.readByte() != 0) {
      group().seeConsumer(Name.readFrom(ahead), ahead.readVarint());
    }
    delivery = Delivery.readFrom(in, group());
  }

  private void createStream(Name key) {
    mender.creatingStream(keyspace, key);
    applyRecord();
    useStream(key);
  }

  private void copyStream(Keyspace target, Name key) {
    applyRecord();
    mender.copied(stream(), Objects.requireNonNull(target.get(key)));
  }

  /** Applies the bytes from the start of the record to where the reader stands. */
  private void applyRecord() {
    writeRecord();
    EffectReplay.apply(single.reader(), state);
  }

  /**
   * Records do not state their length, but replay reads all of one before it changes anything. So
   * the record is the shortest run of bytes that replay accepts.
   */
  private void applyRecordOfUnknownLength() {
    for (writeRecord(); ; single.writeByte(in.readByte())) {
      try {
        EffectReplay.apply(single.reader(), state);
        return;
      } catch (MalformedBytes tooShort) {
        if (!in.hasRemaining()) {
          throw tooShort;
        }
      }
    }
  }

  private void writeRecord() {
    single.truncate(0);
    if (stream != null && !stream.isDiscarded()) {
      writeUseOfDatabase(stream.database());
      single.writeByte(Effect.USE_STREAM.code);
      stream.key().writeTo(single);
    }
    if (group != null && !group.isDiscarded()) {
      single.writeByte(Effect.USE_GROUP.code);
      group.name().writeTo(single);
      if (delivery != null && in.array()[recordStart] == Effect.HOLD.code) {
        single.writeByte(Effect.USE_DELIVERY.code);
        delivery.writeTo(single);
      }
    }
    writeUseOfDatabase(keyspace.database());
    single.writeBytes(in.array(), recordStart, in.position() - recordStart);
  }

  private void writeUseOfDatabase(int database) {
    single.writeByte(Effect.USE_DATABASE.code);
    single.writeVarint(database);
  }

  private Keyspace database() {
    return state.databases().get(in.readInt(Limits.DATABASES - 1));
  }

  private Name name() {
    return Name.readFrom(in);
  }

  private EntryId id() {
    return EntryId.readFrom(in);
  }

  private Stream stream() {
    return Objects.requireNonNull(stream, "a record is about no stream");
  }

  private Group group() {
    return Objects.requireNonNull(group, "a record is about no group");
  }
}
