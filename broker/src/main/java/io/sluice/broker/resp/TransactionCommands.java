package io.sluice.broker.resp;

import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.Right;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. An EXEC is one operation, and so one journal frame. */
final class TransactionCommands {
  private static final String FLAGS = "noscript loading stale fast allow_busy";

  /** Runs one command, and writes its reply or its error. */
  @FunctionalInterface
  interface Runner {
    void run(Command command, Arguments args, Client client);
  }

  private final Runner runner;

  TransactionCommands(Runner runner) {
    this.runner = runner;
  }

  void addTo(CommandTable.Section table) {
    table
        .add("multi", 1, TransactionCommands::multi)
        .flags(FLAGS)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .needs(Need.LOGIN)
        .does("Begins a transaction.");
    table
        .add("exec", 1, this::exec)
        .flags("noscript loading stale skip_slowlog")
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .needs(Need.LOGIN)
        .does("Runs the queued commands as one operation.");
    table
        .add("discard", 1, TransactionCommands::discard)
        .flags(FLAGS)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .needs(Need.LOGIN)
        .does("Drops the queued commands.");
    table
        .add("watch", -2, TransactionCommands::watch)
        .flags(FLAGS)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .takes("key...", "RO")
        .needs(Right.MONITOR)
        .does("Makes the next EXEC do nothing if one of the keys changes first.");
    table
        .add("unwatch", 1, TransactionCommands::unwatch)
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Stops watching keys.");
  }

  /** An EXEC that is refused still ends the transaction. */
  static RespError arityError(Command command, Client client) {
    RespError error = RespError.arity(command.name);
    if (!command.name.equals("exec")) {
      return error;
    }
    client.endTransaction();
    return discardedBecause(error.text().substring("ERR ".length()));
  }

  private static void multi(Arguments args, Client client) {
    if (client.transaction != null) {
      throw new RespError("ERR MULTI calls can not be nested");
    }
    client.transaction = new Transaction(client.engine().limits().transactionBytes());
    client.out().ok();
  }

  private void exec(Arguments args, Client client) {
    Transaction transaction = client.transaction;
    if (transaction == null) {
      throw new RespError("ERR EXEC without MULTI");
    }
    boolean overtaken = client.watchedKeyChanged();
    client.endTransaction();
    if (transaction.isDoomed()) {
      throw new RespError("EXECABORT Transaction discarded because of previous errors.");
    }
    if (overtaken) {
      client.out().nilArray();
      return;
    }
    admit(transaction, client);
    client.out().array(transaction.size());
    client.engine().budget().runAdmitted(() -> runAll(transaction, client));
  }

  /** A full broker refuses the whole, or an ack could go through without its publish. */
  private static void admit(Transaction transaction, Client client) {
    long growthBytes = transaction.growthBytes(client.keyspace());
    try {
      if (growthBytes > 0) {
        client.engine().budget().admitPublish(growthBytes);
      }
    } catch (BrokerException full) {
      throw discardedBecause(RespError.of(full).text());
    }
  }

  /**
   * Nothing can be undone when a command reaches a limit that could not be foreseen. From there on
   * nothing is acked or deleted that it may have missed, and no entry fails to be added.
   */
  private void runAll(Transaction transaction, Client client) {
    client.inExec = true;
    for (Transaction.Queued queued; (queued = transaction.next()) != null; ) {
      Command command = queued.command();
      client.reachedLimit |= !client.out().hasRoom();
      if (client.reachedLimit && command.inTransaction() != Command.InTransaction.ALWAYS_RUN) {
        client
            .out()
            .error(new RespError("ERR not run: an earlier command met damage or reached a limit"));
      } else {
        runner.run(command, queued.args(), client);
      }
    }
    client.inExec = false;
    client.reachedLimit = false;
  }

  private static void discard(Arguments args, Client client) {
    if (client.transaction == null) {
      throw new RespError("ERR DISCARD without MULTI");
    }
    client.endTransaction();
    client.out().ok();
  }

  private static void watch(Arguments args, Client client) {
    if (client.transaction != null) {
      throw new RespError("ERR WATCH inside MULTI is not allowed");
    }
    if (client.watchedKeys() + args.count() - 1 > Arguments.MAX_KEYS) {
      throw RespError.overLimit("ERR a client may watch at most " + Arguments.MAX_KEYS + " keys");
    }
    args.namesFrom(1).forEach(client::watch);
    client.out().ok();
  }

  private static void unwatch(Arguments args, Client client) {
    client.unwatch();
    client.out().ok();
  }

  private static RespError discardedBecause(String reason) {
    return new RespError("EXECABORT Transaction discarded because of: " + reason);
  }
}
