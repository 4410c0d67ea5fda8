package io.sluice.broker.engine;

import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockStore;
import io.sluice.broker.stream.Stream;
import java.io.IOException;
import java.util.Collection;
import java.util.function.Consumer;

/** What the engine needs of a disk. After {@link #recover}, every call is made on the loop. */
public interface Storage extends Journal {
  BlockStore blocks();

  /**
   * Rebuilds the engine's state from the checkpoint and through {@link Engine#replay}. From then on
   * a failure goes to {@link Engine#fail}.
   */
  void recover(Engine engine) throws IOException;

  /** Begins the background work. */
  void start();

  /** Begins no further write. */
  void stop();

  void streamCreated(Stream stream);

  /** Comes at least once in each frame that changes the stream, before the first change. */
  void beforeChange(Stream stream);

  /** Nothing is being read now, so entries may be moved and evicted. */
  void afterOperation();

  /** Tells whether this much new data would still leave room for acks and trims. */
  boolean hasRoomFor(long bytes);

  /**
   * Reads blocks off the loop, and later calls back with all of them in memory, or with false if
   * one could not be read. Running the result cancels that.
   */
  Runnable loadLater(Collection<BlockBody> bodies, Consumer<Boolean> onLoaded);

  /** Begins a copy that holds all that has been confirmed, or throws a refusal. */
  Backup beginBackup(Backup.Receiver receiver);

  StorageFigures figures();
}
