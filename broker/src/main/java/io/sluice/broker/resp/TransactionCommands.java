package io.sluice.broker.resp;

import io.sluice.broker.topic.BrokerException;
import java.util.Set;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. An EXEC is one operation, and so one journal frame. */
final class TransactionCommands {
  private static final String FLAGS = "noscript loading stale fast allow_busy";
  private static final Set<String> NEVER_QUEUED =
      Set.of("multi", "exec", "discard", "watch", "quit", "reset");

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
    table.add("multi", 1, TransactionCommands::multi).flags(FLAGS).does("Begins a transaction.");
    table
        .add("exec", 1, this::exec)
        .flags("noscript loading stale skip_slowlog")
        .does("Runs the queued commands as one operation.");
    table
        .add("discard", 1, TransactionCommands::discard)
        .flags(FLAGS)
        .does("Drops the queued commands.");
    table
        .add("watch", -2, TransactionCommands::watch)
        .flags(FLAGS)
        .takes("key...", "RO")
        .does("Makes the next EXEC do nothing if one of the keys changes first.");
    table.add("unwatch", 1, TransactionCommands::unwatch).flags(FLAGS).does("Stops watching keys.");
  }

  static boolean isQueued(Command command) {
    return !NEVER_QUEUED.contains(command.name);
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
    client.transaction = new Transaction();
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
    client.out().array(transaction.commands().size());
    client.mayBlock = false;
    client
        .topics()
        .budget()
        .runAdmitted(() -> transaction.commands().forEach(each -> run(each, client)));
    client.mayBlock = true;
  }

  /** A full broker refuses the whole, or an ack could go through without its publish. */
  private static void admit(Transaction transaction, Client client) {
    long growthBytes = transaction.growthBytes(client.keyspace());
    try {
      if (growthBytes > 0) {
        client.topics().budget().admitPublish(growthBytes);
      }
    } catch (BrokerException full) {
      throw discardedBecause(RespError.of(full).text());
    }
  }

  /** Once the reply is full, only commands that write still run. Their own replies are small. */
  private void run(Transaction.Queued queued, Client client) {
    Command command = queued.command();
    if (client.out().hasRoom()
        || command.flags().contains("write")
        || command.name.equals("select")) {
      runner.run(command, queued.args(), client);
    } else {
      client.out().error(new RespError("ERR the transaction's reply is full"));
    }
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
      throw new RespError("ERR a client may watch at most " + Arguments.MAX_KEYS + " keys");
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
