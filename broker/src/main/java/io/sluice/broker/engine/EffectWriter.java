package io.sluice.broker.engine;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Policy;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Tile;
import io.sluice.broker.stream.Timetable;
import io.sluice.broker.topic.ProducerTable.Source;
import io.sluice.broker.topic.ProducerTable.StoredBatch;
import io.sluice.broker.topic.TopicEffects;
import io.sluice.broker.user.User;
import org.jspecify.annotations.Nullable;

/**
 * Encodes changes into the open journal frame, and tells the observers of them. {@link
 * EffectReplay} is its inverse.
 */
final class EffectWriter implements TopicEffects {
  private final Observers observers;
  private ByteWriter frame = new ByteWriter(4096);
  private int database;
  private @Nullable Stream stream;
  private @Nullable Group group;
  private @Nullable Delivery delivery;

  EffectWriter(Observers observers) {
    this.observers = observers;
  }

  int frameBytes() {
    return frame.length();
  }

  /** Returns the open frame, and goes on in the given empty buffer. */
  ByteWriter takeFrame(ByteWriter next) {
    ByteWriter taken = frame;
    frame = next;
    database = 0;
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
    observers.created(created);
    use(created.database());
    begin(Effect.CREATE_STREAM);
    created.key().writeTo(frame);
    stream = created;
    group = null;
  }

  @Override
  public void streamDeleted(Stream deleted) {
    observers.deleted(deleted);
    begin(Effect.DELETE_STREAM, deleted);
  }

  @Override
  public void streamRenamed(Stream target, Name newKey) {
    observers.renamed(target, newKey);
    begin(Effect.RENAME_STREAM, target);
    newKey.writeTo(frame);
  }

  @Override
  public void streamCopied(Stream source, Stream copy) {
    observers.copied(copy);
    use(source);
    begin(Effect.COPY_STREAM);
    frame.writeVarint(copy.database());
    copy.key().writeTo(frame);
  }

  @Override
  public void expirySet(Stream target, long expiresAtMs) {
    observers.expirySet(target, expiresAtMs);
    begin(Effect.SET_EXPIRY, target);
    frame.writeVarint(expiresAtMs);
  }

  @Override
  public void databaseCleared(Keyspace keyspace) {
    keyspace.streams().values().forEach(observers::deleted);
    use(keyspace.database());
    begin(Effect.CLEAR_DATABASE);
  }

  @Override
  public void appended(Stream target, EntryId first, int count, ByteReader packed) {
    observers.grew(target);
    begin(Effect.APPEND, target);
    writeRange(first, count);
    frame.writeSized(packed.array(), packed.position(), packed.remaining());
  }

  @Override
  public void removed(Stream target, EntryId from, EntryId to) {
    observers.changed(target);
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
  public void retentionSet(Stream target, Retention retention) {
    observers.retention().add(target);
    begin(Effect.SET_RETENTION, target);
    retention.writeTo(frame);
  }

  @Override
  public void tokenUsed(Stream target, IdempotentIds.Use use) {
    observers.sweeper().hasTokens(target);
    begin(Effect.REMEMBER_TOKEN, target);
    use.writeTo(frame);
  }

  @Override
  public void tokensForgotten(Stream target, long nowMs) {
    begin(Effect.FORGET_TOKENS, target);
    frame.writeVarint(nowMs);
  }

  @Override
  public void duplicateCounted(Stream target) {
    begin(Effect.COUNT_DUPLICATE, target);
  }

  @Override
  public void windowSet(Stream target, IdempotentIds.Window window) {
    begin(Effect.SET_TOKEN_WINDOW, target);
    window.writeTo(frame);
  }

  @Override
  public void groupCreated(Stream target, Name name, EntryId position, long entriesRead) {
    begin(Effect.CREATE_GROUP, target);
    name.writeTo(frame);
    position.writeTo(frame);
    frame.writeVarint(entriesRead);
  }

  @Override
  public void groupDestroyed(Group destroyed) {
    begin(Effect.DESTROY_GROUP, destroyed);
    observers.chores().forget(destroyed);
  }

  @Override
  public void groupMoved(Group target, EntryId position, long entriesRead) {
    begin(Effect.MOVE_GROUP, target);
    position.writeTo(frame);
    frame.writeVarint(entriesRead);
  }

  @Override
  public void consumerPut(
      Group target, Name name, long seenAtMs, long activeAtMs, boolean subscribed) {
    begin(Effect.PUT_CONSUMER, target);
    name.writeTo(frame);
    frame.writeVarint(seenAtMs);
    frame.writeVarint(activeAtMs);
    frame.writeByte(subscribed ? 1 : 0);
  }

  @Override
  public void consumerDeleted(Group target, GroupConsumer consumer) {
    begin(Effect.DELETE_CONSUMER, target);
    consumer.name().writeTo(frame);
  }

  @Override
  public void held(Group target, PendingRun run) {
    use(target, run.delivery());
    begin(Effect.HOLD, target);
    writeRange(run.first(), run.length());
  }

  @Override
  public void released(Group target, EntryId first, int count) {
    begin(Effect.RELEASE, target);
    writeRange(first, count);
  }

  @Override
  public void releasedEverywhere(Stream target, EntryId id) {
    target.groups().values().forEach(observers::changed);
    begin(Effect.RELEASE_EVERYWHERE, target);
    id.writeTo(frame);
  }

  @Override
  public void batchRemembered(Source source, StoredBatch batch) {
    use(source.database());
    begin(Effect.REMEMBER_BATCH);
    source.producer().writeTo(frame);
    source.topic().writeTo(frame);
    batch.writeTo(frame);
  }

  @Override
  public void held(Group target, Tile ids, Delivery state) {
    use(target, state);
    begin(Effect.HOLD_TILE, target);
    ids.writeTo(frame);
  }

  @Override
  public void released(Group target, Tile ids) {
    begin(Effect.RELEASE_TILE, target);
    ids.writeTo(frame);
  }

  @Override
  public void policySet(Group target, @Nullable Policy policy) {
    begin(Effect.SET_POLICY, target);
    frame.writeByte(policy == null ? 0 : 1);
    if (policy != null) {
      policy.writeTo(frame);
    }
  }

  @Override
  public void pauseSet(Group target, boolean paused) {
    begin(Effect.SET_PAUSED, target);
    frame.writeByte(paused ? 1 : 0);
  }

  @Override
  public void entryReturned(Group target, EntryId id, byte[] packed) {
    begin(Effect.RETURN_ENTRY, target);
    id.writeTo(frame);
    frame.writeSized(packed, 0, packed.length);
  }

  @Override
  public void movedSet(Stream target, Timetable.Mark mark) {
    begin(Effect.SET_MOVED, target);
    mark.writeTo(frame);
  }

  @Override
  public void originSet(Stream target, Name origin) {
    use(target);
    begin(Effect.SET_ORIGIN);
    origin.writeTo(frame);
  }

  @Override
  public void layoutPut(int targetDatabase, Layout layout) {
    observers.readers().partitionsAdded(targetDatabase, layout);
    use(targetDatabase);
    begin(Effect.PUT_LAYOUT);
    layout.writeTo(frame);
  }

  @Override
  public void layoutRemoved(int targetDatabase, Name topic) {
    use(targetDatabase);
    begin(Effect.REMOVE_LAYOUT);
    topic.writeTo(frame);
  }

  @Override
  public void userPut(User user) {
    begin(Effect.PUT_USER);
    user.writeTo(frame);
  }

  @Override
  public void userRemoved(String name) {
    begin(Effect.REMOVE_USER);
    Name.of(name).writeTo(frame);
  }

  private void writeRange(EntryId first, int count) {
    first.writeTo(frame);
    frame.writeVarint(count);
  }

  private void begin(Effect effect) {
    frame.writeByte(effect.code);
  }

  private void begin(Effect effect, Stream target) {
    useToChange(target);
    begin(effect);
  }

  private void begin(Effect effect, Group target) {
    observers.changed(target);
    useToChange(target.stream());
    if (target != group) {
      begin(Effect.USE_GROUP);
      target.name().writeTo(frame);
      group = target;
    }
    begin(effect);
  }

  private void use(Group target, Delivery state) {
    if (!state.equals(delivery)) {
      begin(Effect.USE_DELIVERY, target);
      delivery = state;
      state.writeTo(frame);
    }
  }

  private void use(int targetDatabase) {
    if (targetDatabase != database) {
      begin(Effect.USE_DATABASE);
      frame.writeVarint(targetDatabase);
      database = targetDatabase;
    }
  }

  /** Every change to a stream passes here, so none can leave it marked as an untouched copy. */
  private void useToChange(Stream target) {
    use(target);
    target.setOrigin(Name.EMPTY);
  }

  private void use(Stream target) {
    if (target != stream) {
      // A checkpoint begins between frames, so each stream passes here before it first changes.
      observers.storage().beforeChange(target);
      use(target.database());
      begin(Effect.USE_STREAM);
      target.key().writeTo(frame);
      stream = target;
      group = null;
    }
  }
}
