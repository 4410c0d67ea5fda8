package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.ItemSink;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.ProducerTable;
import io.sluice.broker.user.User;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes the state as it was between two frames, while the engine goes on changing it. Streams are
 * frozen a slice at a time, and any that is about to change is frozen first. Confined to the loop.
 */
final class Capture implements ItemSink {
  private static final int SLICE_STREAMS = 1000;

  /** Some of a checkpoint's items, for its thread to write. */
  record Part(boolean beginsRecord, Consumer<ItemSink> writer) {}

  private final int number;
  private final List<Keyspace> keyspaces;
  private final long[] lastSerials;
  private final int sliceBytes;
  private List<Part> parts = new ArrayList<>();
  private ByteWriter items = new ByteWriter(0);
  private boolean itemsBeginRecord = true;
  private long partBytes;
  private int database;
  private long walkedSerial;
  private int streamsLeftInSlice;

  /**
   * @param number differs from that of every earlier capture
   */
  Capture(int number, BrokerState state, int sliceBytes) {
    this.number = number;
    this.keyspaces = state.databases().all();
    this.lastSerials = keyspaces.stream().mapToLong(Keyspace::lastSerial).toArray();
    this.sliceBytes = sliceBytes;
    List<ProducerTable.History> producers = state.producers().histories();
    later(sink -> producers.forEach(history -> write(history, sink.next())));
    List<User> users = List.copyOf(state.users().all().values());
    if (!users.isEmpty()) {
      later(sink -> users.forEach(user -> write(user, sink.next())));
    }
    for (Keyspace keyspace : keyspaces) {
      List<Layout> layouts = List.copyOf(keyspace.layouts().all().values());
      if (!layouts.isEmpty()) {
        later(sink -> layouts.forEach(layout -> write(keyspace.database(), layout, sink.next())));
      }
    }
  }

  private static void write(User user, ByteWriter out) {
    out.writeByte(CheckpointFile.USER);
    user.writeTo(out);
  }

  private static void write(int database, Layout layout, ByteWriter out) {
    out.writeByte(CheckpointFile.LAYOUT);
    out.writeVarint(database);
    layout.writeTo(out);
  }

  private static void write(ProducerTable.History history, ByteWriter out) {
    out.writeByte(CheckpointFile.PRODUCER);
    history.writeTo(out);
  }

  /** Tells whether the stream has yet to be frozen, which the caller must then see to. */
  boolean claim(Stream stream) {
    return stream.markInCheckpoint(number);
  }

  void freeze(Stream stream) {
    if (!itemsBeginRecord || items.length() >= sliceBytes / 2) {
      endPart();
      itemsBeginRecord = true;
    }
    items.writeByte(CheckpointFile.STREAM);
    items.writeVarint(stream.database());
    keyspaces.get(stream.database()).freeze(stream, this);
  }

  boolean isComplete() {
    return database == keyspaces.size();
  }

  /** Freezes a few more streams. */
  void advance() {
    streamsLeftInSlice = SLICE_STREAMS;
    while (!isComplete() && hasRoomInSlice()) {
      walkedSerial = keyspaces.get(database).walk(walkedSerial, lastSerials[database], this::visit);
      if (walkedSerial == lastSerials[database]) {
        database++;
        walkedSerial = 0;
      }
    }
  }

  private boolean visit(Stream stream) {
    if (claim(stream)) {
      freeze(stream);
    }
    streamsLeftInSlice--;
    return hasRoomInSlice();
  }

  private boolean hasRoomInSlice() {
    return streamsLeftInSlice > 0 && bytes() < sliceBytes;
  }

  /** Returns the memory that the parts not yet taken hold. */
  long bytes() {
    return partBytes + items.length();
  }

  List<Part> takeParts() {
    endPart();
    List<Part> taken = parts;
    parts = new ArrayList<>();
    partBytes = 0;
    return taken;
  }

  @Override
  public ByteWriter next() {
    if (items.length() >= sliceBytes) {
      endPart();
    }
    return items;
  }

  @Override
  public void later(Consumer<ItemSink> writer) {
    endPart();
    parts.add(new Part(false, writer));
  }

  private void endPart() {
    if (items.length() > 0) {
      byte[] bytes = items.toByteArray();
      parts.add(new Part(itemsBeginRecord, sink -> sink.next().writeBytes(bytes)));
      partBytes += bytes.length;
      items.truncate(0);
    }
    itemsBeginRecord = false;
  }
}
