package io.sluice.broker.bytes;

import java.util.function.Consumer;

/** Takes a sequence of small items that is too long for one array, or for one go. */
public interface ItemSink {
  /** Returns where to write the next item, which will be read from one array. */
  ByteWriter next();

  /** Leaves the next items to a writer that may run later, on another thread. */
  void later(Consumer<ItemSink> writer);

  /** Returns a sink that writes everything at once, to one buffer. */
  static ItemSink into(ByteWriter out) {
    return new ItemSink() {
      @Override
      public ByteWriter next() {
        return out;
      }

      @Override
      public void later(Consumer<ItemSink> writer) {
        writer.accept(this);
      }
    };
  }
}
