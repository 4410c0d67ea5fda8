package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.ProducerTable.Source;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import io.sluice.broker.topic.TopicEffects;
import org.jspecify.annotations.Nullable;

/**
 * Encodes changes into the open journal frame, and points the blocked readers to those that may
 * give them work. {@link EffectReplay} is its inverse.
 */
final class EffectWriter implements TopicEffects {
  private final BlockedReaders readers;
  private ByteWriter frame = new ByteWriter(4096);
  private @Nullable Stream stream;
  private @Nullable Group group;
  private @Nullable Delivery delivery;

  EffectWriter(BlockedReaders readers) {
    this.readers = readers;
  }

  int frameBytes() {
    return frame.length();
  }

  /** Returns the open frame, and goes on in the given empty buffer. */
  ByteWriter takeFrame(ByteWriter next) {
    ByteWriter taken = frame;
    frame = next;
    stream = null;
    group = null;
    delivery = null;
    return taken;
  }

  void discardFrame() {
    takeFrame(frame).truncate(0);
  }

  @Override
  public void streamCreated(Stream created) {
    begin(Effect.CREATE_STREAM);
    created.key().writeTo(frame);
    stream = created;
    group = null;
  }

  @Override
  public void streamDeleted(Stream deleted) {
    readers.streamChanged(deleted);
    begin(Effect.DELETE_STREAM, deleted);
  }

  @Override
  public void appended(Stream target, EntryId first, int count, ByteReader packed) {
    readers.streamChanged(target);
    begin(Effect.APPEND, target);
    writeRange(first, count);
    frame.writeSized(packed.array(), packed.position(), packed.remaining());
  }

  @Override
  public void removed(Stream target, EntryId from, EntryId to) {
    begin(Effect.REMOVE, target);
    from.writeTo(frame);
    to.writeTo(frame);
  }

  @Override
  public void countersSet(Stream target, EntryId lastId, long entriesAdded, EntryId maxDeletedId) {
    begin(Effect.SET_COUNTERS, target);
    lastId.writeTo(frame);
    frame.writeVarint(entriesAdded);
    maxDeletedId.writeTo(frame);
  }

  @Override
  public void groupCreated(Group created) {
    begin(Effect.CREATE_GROUP, created.stream());
    created.name().writeTo(frame);
    created.position().writeTo(frame);
    frame.writeVarint(created.entriesRead());
  }

  @Override
  public void groupDestroyed(Group destroyed) {
    begin(Effect.DESTROY_GROUP, destroyed);
  }

  @Override
  public void groupMoved(Group target, EntryId position, long entriesRead) {
    begin(Effect.MOVE_GROUP, target);
    position.writeTo(frame);
    frame.writeVarint(entriesRead);
  }

  @Override
  public void consumerPut(Group target, GroupConsumer consumer) {
    begin(Effect.PUT_CONSUMER, target);
    consumer.name().writeTo(frame);
    frame.writeVarint(consumer.seenAtMs());
    frame.writeVarint(consumer.activeAtMs());
    frame.writeByte(consumer.isSubscribed() ? 1 : 0);
  }

  @Override
  public void consumerDeleted(Group target, GroupConsumer consumer) {
    begin(Effect.DELETE_CONSUMER, target);
    consumer.name().writeTo(frame);
  }

  @Override
  public void held(Group target, PendingRun run) {
    if (!run.delivery().equals(delivery)) {
      begin(Effect.USE_DELIVERY, target);
      delivery = run.delivery();
      delivery.writeTo(frame);
    }
    begin(Effect.HOLD, target);
    writeRange(run.first(), run.length());
  }

  @Override
  public void released(Group target, EntryId first, int count) {
    begin(Effect.RELEASE, target);
    writeRange(first, count);
  }

  @Override
  public void batchRemembered(Source source, StoredBatch batch) {
    begin(Effect.REMEMBER_BATCH);
    source.producer().writeTo(frame);
    source.topic().writeTo(frame);
    frame.writeVarint(batch.sequence());
    writeRange(batch.first(), batch.count());
    frame.writeVarint(batch.storedAtMs());
  }

  private void writeRange(EntryId first, int count) {
    first.writeTo(frame);
    frame.writeVarint(count);
  }

  private void begin(Effect effect) {
    frame.writeByte(effect.code);
  }

  private void begin(Effect effect, Stream target) {
    use(target);
    begin(effect);
  }

  private void begin(Effect effect, Group target) {
    readers.groupChanged(target);
    use(target.stream());
    if (target != group) {
      begin(Effect.USE_GROUP);
      target.name().writeTo(frame);
      group = target;
    }
    begin(effect);
  }

  private void use(Stream target) {
    if (target != stream) {
      begin(Effect.USE_STREAM);
      target.key().writeTo(frame);
      stream = target;
      group = null;
    }
  }
}
