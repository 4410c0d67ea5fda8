package io.sluice.broker.resp;

import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import java.util.ArrayList;
import java.util.List;

/** The commands that a client has queued since MULTI. */
final class Transaction {
  static final int MAX_BYTES = 64 << 20;

  private static final int COMMAND_BYTES = 96;

  /** What a command may add besides its arguments: a stream and its first node. */
  private static final int NEW_STREAM_BYTES = 512;

  record Queued(Command command, Arguments args) {}

  private List<Queued> commands = new ArrayList<>();
  private long memoryBytes;
  private boolean doomed;

  /**
   * Adds a command. What is over one of Sluice's own limits is refused now, since Redis would have
   * run it, and the rest of the transaction must not run without it.
   */
  void queue(Command command, Arguments args) {
    command.keys().forEach(keys -> keys.indexes(args).forEach(args::name));
    if (command.name.equals("xadd")) {
      AddCommand.checkSize(args);
    }
    if (doomed) {
      return;
    }
    Arguments copy = args.copyFrom(0);
    memoryBytes += COMMAND_BYTES + copy.spanBytes() + copy.indexBytes();
    if (memoryBytes > MAX_BYTES) {
      throw new RespError("ERR a transaction may take at most " + MAX_BYTES + " bytes");
    }
    commands.add(new Queued(command, copy));
  }

  /** Makes EXEC refuse. */
  void doom() {
    doomed = true;
    commands = List.of();
    memoryBytes = 0;
  }

  boolean isDoomed() {
    return doomed;
  }

  List<Queued> commands() {
    return commands;
  }

  long memoryBytes() {
    return memoryBytes;
  }

  /** Estimates the memory that running it adds to the data. */
  long growthBytes(Keyspace keyspace) {
    long bytes = 0;
    for (Queued queued : commands) {
      if (queued.command.flags().contains("denyoom")) {
        int keyIndex = queued.command.keys().get(0).start();
        Stream stream = keyspace.get(queued.args.name(keyIndex));
        bytes += queued.args.spanBytes();
        if (stream == null) {
          bytes += NEW_STREAM_BYTES;
        } else if (queued.command.name.equals("copy")) {
          bytes += stream.worstMemoryBytes();
        }
      }
    }
    return bytes;
  }
}
