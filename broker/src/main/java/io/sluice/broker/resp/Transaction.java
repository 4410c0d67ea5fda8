package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The commands that a client has queued since MULTI. */
final class Transaction {
  private static final int COMMAND_BYTES = 96;

  /** What a command may add besides its arguments: a stream and its first node. */
  private static final int NEW_STREAM_BYTES = 512;

  record Queued(Command command, Arguments args) {}

  private final int maxBytes;
  private Queue<Queued> commands = new ArrayDeque<>();
  private long memoryBytes;
  private boolean doomed;

  Transaction(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Adds a command. What is over one of Sluice's own limits is refused now, since Redis would have
   * run it, and the rest of the transaction must not run without it.
   */
  void queue(Command command, Arguments args) {
    command.checkLimits(args);
    if (doomed) {
      return;
    }
    Arguments copy = args.copyFrom(0);
    memoryBytes += COMMAND_BYTES + copy.spanBytes() + copy.indexBytes();
    if (memoryBytes > maxBytes) {
      throw RespError.overLimit("ERR a transaction may take at most " + maxBytes + " bytes");
    }
    commands.add(new Queued(command, copy));
  }

  /** Makes EXEC refuse. */
  void doom() {
    doomed = true;
    commands = new ArrayDeque<>();
    memoryBytes = 0;
  }

  boolean isDoomed() {
    return doomed;
  }

  int size() {
    return commands.size();
  }

  /** Takes out the next command, so that its memory is free once it has run. */
  @Nullable Queued next() {
    return commands.poll();
  }

  long memoryBytes() {
    return memoryBytes;
  }

  /** Estimates the memory that its arguments add to the data. */
  long growthBytes(Keyspace keyspace) {
    long bytes = 0;
    for (Queued queued : commands) {
      if (queued.command.flags().contains("denyoom")) {
        Name key = queued.args.name(queued.command.keys().get(0).start());
        bytes += queued.args.spanBytes() + (keyspace.get(key) == null ? NEW_STREAM_BYTES : 0);
      }
    }
    return bytes;
  }
}
