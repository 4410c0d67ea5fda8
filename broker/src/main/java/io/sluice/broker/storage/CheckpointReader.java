package io.sluice.broker.storage;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ItemSource;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.keyspace.Layout;
import io.sluice.broker.topic.BrokerState;
import io.sluice.broker.topic.ProducerTable;
import io.sluice.broker.user.User;
import io.sluice.protocol.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** Reads a checkpoint back. It was synced before it got its name, so any fault in it is damage. */
final class CheckpointReader implements ItemSource {

  private final FileWindow in;
  private final FileHeader header;
  private ByteReader frame = new ByteReader();
  private long frameOffset;
  private long nextOffset = FileHeader.BYTES;
  private long nextNumber = 1;

  CheckpointReader(FileWindow in, FileHeader header) {
    this.in = in;
    this.header = header;
  }

  /**
   * Fills an empty state, and returns the number of the first journal frame that comes after it.
   */
  static long restore(Path file, BrokerState state) throws IOException {
    try (FileWindow in = new FileWindow(file)) {
      CheckpointReader reader =
          new CheckpointReader(in, FileHeader.read(in, FileHeader.Kind.CHECKPOINT, file));
      try {
        while (reader.restoreRecord(state, Keyspace::thaw)) {}
      } catch (MalformedBytes e) {
        throw StorageException.damaged(file, reader.frameOffset, String.valueOf(e.getMessage()));
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
      return reader.header.firstSequence();
    }
  }

  /** Returns the offset of the frame that was read last, or could not be. */
  long frameOffset() {
    return frameOffset;
  }

  /** Goes on at a frame that begins a record. */
  void skipTo(long offset, long number) {
    frame = new ByteReader();
    nextOffset = offset;
    nextNumber = number;
  }

  /** Tells whether there may be more. */
  boolean restoreRecord(BrokerState state, BiConsumer<Keyspace, ItemSource> thaw) {
    ByteReader record = next();
    int kind = record.readByte();
    switch (kind) {
      case CheckpointFile.STREAM ->
          thaw.accept(state.databases().get(record.readInt(Limits.DATABASES - 1)), this);
      case CheckpointFile.PRODUCER ->
          state.producers().restore(ProducerTable.History.readFrom(record));
      case CheckpointFile.LAYOUT ->
          state
              .databases()
              .get(record.readInt(Limits.DATABASES - 1))
              .layouts()
              .restore(Layout.readFrom(record));
      case CheckpointFile.USER -> state.users().restore(User.readFrom(record));
      case CheckpointFile.END -> {}
      default -> throw new MalformedBytes("record type " + kind + " is unknown");
    }
    return kind != CheckpointFile.END;
  }

  @Override
  public ByteReader next() {
    try {
      while (!frame.hasRemaining()) {
        readFrame();
      }
      return frame;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void readFrame() throws IOException {
    frameOffset = nextOffset;
    FrameHeader found = in.header(frameOffset, header.epoch(), nextNumber++);
    ByteReader payload = found == null ? null : in.payload(frameOffset, found);
    if (payload == null) {
      throw new MalformedBytes("a frame is missing or fails its checksum");
    }
    nextOffset += FrameHeader.BYTES + payload.remaining();
    frame = payload;
    frame.readByte();
  }
}
