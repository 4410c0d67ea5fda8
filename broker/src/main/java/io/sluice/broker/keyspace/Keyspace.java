package io.sluice.broker.keyspace;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.FrozenStream;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.StreamKey;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One database: its streams by key, and when they expire. */
public final class Keyspace {
  /** The expiry time of a key that has none. */
  public static final long NO_EXPIRY = -1;

  private final Databases all;
  private final int database;
  private final KeyspaceEffects effects;
  private final Layouts layouts;

  // Operations look keys up by hash. Listings resume from a key, and scans from a number.
  private Map<Name, Slot> byKey = new HashMap<>();
  private final NavigableMap<Name, Stream> inOrder = new TreeMap<>();
  private final NavigableSet<Slot> bySerial = new TreeSet<>(Slot.BY_SERIAL);
  private final NavigableSet<Slot> byExpiry = new TreeSet<>(Slot.BY_EXPIRY);
  private long lastSerial;

  // The sum of the expiry times, in halves so that it cannot overflow.
  private long expirySumHigh;
  private long expirySumLow;

  Keyspace(Databases all, int database, KeyspaceEffects effects) {
    this.all = all;
    this.database = database;
    this.effects = effects;
    this.layouts = new Layouts(database, effects, all.memory());
  }

  public Layouts layouts() {
    return layouts;
  }

  public int database() {
    return database;
  }

  /** Returns the stream. One whose time has come is deleted instead. */
  public @Nullable Stream get(Name key) {
    Slot slot = slot(key);
    return slot == null ? null : slot.stream();
  }

  /** Returns the group, or null if it or its stream is missing. */
  public @Nullable Group group(Name key, Name name) {
    Stream stream = get(key);
    return stream == null ? null : stream.group(name);
  }

  public Stream getOrCreate(Name key) {
    Stream stream = get(key);
    if (stream == null) {
      stream = newStream(key);
      effects.streamCreated(stream);
      link(new Slot(stream, ++lastSerial, NO_EXPIRY));
    }
    return stream;
  }

  /** Deletes a stream with its groups, and tells whether there was one. */
  public boolean delete(Name key) {
    Slot slot = slot(key);
    if (slot != null) {
      delete(slot);
    }
    return slot != null;
  }

  public void clear() {
    if (!byKey.isEmpty() || !layouts.all().isEmpty()) {
      effects.databaseCleared(this);
      layouts.clear();
      inOrder.values().forEach(Stream::discard);
      byExpiry.forEach(slot -> tallyExpiry(slot, -1));
      byKey = new HashMap<>();
      inOrder.clear();
      bySerial.clear();
      byExpiry.clear();
    }
  }

  /** Gives a stream another key, in place of any that is there. It keeps its expiry. */
  public void rename(Stream stream, Name newKey) {
    Slot old = slotOf(stream);
    long serial = vacate(newKey);
    effects.streamRenamed(stream, newKey);
    unlink(old);
    stream.rename(newKey);
    link(new Slot(stream, serial, old.expiresAtMs()));
  }

  /** Puts a copy of a stream from any database here, in place of any other that has the key. */
  public Stream copy(Stream source, Name key) {
    long serial = vacate(key);
    Stream copy = newStream(key);
    FrozenStream.copy(source, copy);
    effects.streamCopied(source, copy);
    link(new Slot(copy, serial, all.get(source.database()).expiresAtMs(source)));
    return copy;
  }

  /** Writes a stream for {@link #thaw}. */
  public void freeze(Stream stream, ItemSink sink) {
    ByteWriter out = sink.next();
    stream.key().writeTo(out);
    out.writeVarint(expiresAtMs(stream));
    FrozenStream.freeze(stream, sink);
  }

  /** Adds a frozen stream, and reports no effects for doing so. On failure it adds nothing. */
  public Stream thaw(ItemSource source) {
    ByteReader in = source.next();
    Stream stream = newStream(Name.readFrom(in));
    try {
      long expiresAtMs = in.readVarint();
      MalformedBytes.require(!byKey.containsKey(stream.key()), "a key is there twice");
      FrozenStream.thaw(source, stream);
      link(new Slot(stream, ++lastSerial, expiresAtMs));
      return stream;
    } catch (RuntimeException e) {
      stream.discard();
      throw e;
    }
  }

  /** Returns the serial of the newest key. */
  public long lastSerial() {
    return lastSerial;
  }

  /**
   * Visits the streams whose serial is above {@code after} and at most {@code upTo}, expired ones
   * too, for as long as the visitor asks for more. Returns where to go on after.
   */
  public long walk(long after, long upTo, Predicate<Stream> visitor) {
    for (Slot slot : Slot.after(bySerial, after)) {
      if (slot.serial() > upTo) {
        break;
      }
      if (!visitor.test(slot.stream())) {
        return slot.serial();
      }
    }
    return upTo;
  }

  /** Returns the last millisecond of the stream's life, or {@link #NO_EXPIRY}. */
  public long expiresAtMs(Stream stream) {
    return slotOf(stream).expiresAtMs();
  }

  public void setExpiry(Stream stream, long expiresAtMs) {
    effects.expirySet(stream, expiresAtMs);
    Slot old = slotOf(stream);
    unlink(old);
    link(new Slot(stream, old.serial(), expiresAtMs));
  }

  public int expiringCount() {
    return byExpiry.size();
  }

  /** Returns the mean time left to the keys that expire, or 0 if none does. */
  public long meanTtlMs() {
    double sumMs = Math.scalb((double) expirySumHigh, Integer.SIZE) + expirySumLow;
    return byExpiry.isEmpty() ? 0 : Math.max(0, (long) (sumMs / byExpiry.size()) - all.nowMs());
  }

  /** Returns a live view of the streams, by key. It may show one that has only just expired. */
  public NavigableMap<Name, Stream> streams() {
    return Collections.unmodifiableNavigableMap(inOrder);
  }

  /**
   * Visits about {@code count} keys, newest first. A scan from cursor 0 until the result is 0 again
   * visits, once each, the keys that were there throughout.
   */
  public long scan(long cursor, long count, Consumer<Name> visitor) {
    long left = count;
    for (Slot slot : Slot.upTo(bySerial, cursor <= 0 ? lastSerial : cursor).descendingSet()) {
      if (left-- == 0) {
        return slot.serial();
      }
      if (!slot.hasExpired(all.nowMs())) {
        visitor.accept(slot.stream().key());
      }
    }
    return 0;
  }

  public NodeLimits nodeLimits() {
    return all.nodeLimits();
  }

  /** Deletes up to {@code limit} expired streams, and returns the expiry time of the next. */
  long deleteExpired(int limit) {
    for (int i = 0; i < limit && !byExpiry.isEmpty(); i++) {
      if (slot(byExpiry.first().stream().key()) != null) {
        break;
      }
    }
    return byExpiry.isEmpty() ? Long.MAX_VALUE : byExpiry.first().expiresAtMs();
  }

  private Stream newStream(Name key) {
    return new Stream(new StreamKey(database, key), effects, all.blocks(), all.memory());
  }

  private @Nullable Slot slot(Name key) {
    Slot slot = byKey.get(key);
    if (slot != null && slot.hasExpired(all.nowMs())) {
      delete(slot);
      all.countExpiry();
      return null;
    }
    return slot;
  }

  private Slot slotOf(Stream stream) {
    return Objects.requireNonNull(byKey.get(stream.key()));
  }

  /** Returns the serial for the key's next stream. A scan must not miss a key that is replaced. */
  private long vacate(Name key) {
    Slot slot = slot(key);
    if (slot == null) {
      return ++lastSerial;
    }
    delete(slot);
    return slot.serial();
  }

  private void delete(Slot slot) {
    effects.streamDeleted(slot.stream());
    unlink(slot);
    slot.stream().discard();
  }

  private void link(Slot slot) {
    byKey.put(slot.stream().key(), slot);
    inOrder.put(slot.stream().key(), slot.stream());
    bySerial.add(slot);
    if (slot.expiresAtMs() != NO_EXPIRY) {
      byExpiry.add(slot);
      tallyExpiry(slot, 1);
    }
  }

  private void unlink(Slot slot) {
    byKey.remove(slot.stream().key());
    inOrder.remove(slot.stream().key());
    bySerial.remove(slot);
    if (byExpiry.remove(slot)) {
      tallyExpiry(slot, -1);
    }
  }

  private void tallyExpiry(Slot slot, long sign) {
    all.memory().add(sign * Slot.EXPIRY_BYTES);
    expirySumHigh += sign * (slot.expiresAtMs() >>> Integer.SIZE);
    expirySumLow += sign * Integer.toUnsignedLong((int) slot.expiresAtMs());
  }
}
