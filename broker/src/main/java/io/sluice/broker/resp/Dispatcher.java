package io.sluice.broker.resp;

import io.sluice.broker.access.Logins;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import java.util.function.IntSupplier;

/** Finds each request's command, and runs it or queues it in its client's transaction. */
final class Dispatcher {
  private final CommandTable table = new CommandTable();
  private final Clients clients;

  Dispatcher(Engine engine, Logins logins, Clients clients, IntSupplier port) {
    this.clients = clients;
    CommandTable.Section streams = table.section("stream");
    new AddCommand().addTo(streams);
    DeletionCommands.addTo(streams);
    RangeCommands.addTo(streams);
    StreamRead.addTo(streams);
    GroupCommands.addTo(streams);
    AckCommands.addTo(streams);
    ClaimCommands.addTo(streams);
    PendingCommand.addTo(streams);
    StreamInfoCommands.addTo(streams);
    StreamSettingCommands.addTo(streams);

    CommandTable.Section keys = table.section("generic");
    KeyCommands.addTo(keys);
    ListingCommands.addTo(keys);
    ExpiryCommands.addTo(keys);

    CommandTable.Section connection = table.section("connection");
    new LoginCommands(logins).addTo(connection);
    ConnectionCommands.addTo(connection);
    new TableCommands(table).addTo(connection);
    new ClientCommands(clients, logins).addTo(connection);
    new TransactionCommands(this::run).addTo(table.section("transactions"));

    CommandTable.Section server = table.section("server");
    ServerCommands.addTo(server);
    new InfoCommand(engine, clients, port).addTo(server);
    new ConfigCommands(engine, port).addTo(server);
  }

  /** Deals with one request. Call this inside an operation. */
  void dispatch(Arguments args, Client client) {
    client.out().beginReply();
    client.activeAtMs = client.nowMs();
    Command command = table.find(args);
    client.lastCommand = command;
    Transaction transaction = client.transaction;
    if (command == null) {
      refuse(table.unknown(args), client);
    } else if (!command.accepts(args.count())) {
      refuse(TransactionCommands.arityError(command, client), client);
    } else if (transaction == null
        || command.inTransaction() == Command.InTransaction.NEVER_QUEUED) {
      run(command, args, client);
    } else {
      try {
        command.checkAccess(args, client);
        transaction.queue(command, args);
        client.out().status("QUEUED");
      } catch (RespError e) {
        refuse(e, client);
      } catch (BrokerException e) {
        refuse(RespError.of(e), client);
      }
    }
  }

  private void run(Command command, Arguments args, Client client) {
    int start = client.out().length();
    clients.commandsRun++;
    try {
      command.checkAccess(args, client);
      if (client.inExec) {
        client.engine().coldReads().runInPlace(() -> command.action.run(args, client));
      } else if (!client.waiter.attempt(() -> command.action.run(args, client))
          || client.isLoggingIn()) {
        clients.commandsRun--;
        client.out().rewindTo(start);
        client.putOff = args.copyFrom(0);
      }
    } catch (RespError e) {
      replaceWithError(start, e, client);
    } catch (BrokerException e) {
      replaceWithError(start, RespError.of(e), client);
    }
    client.reachedLimit |= client.inExec && client.engine().coldReads().hasMetDamage();
  }

  /** Refuses a request before it has begun, which dooms a transaction. */
  private void refuse(RespError error, Client client) {
    if (client.transaction != null) {
      client.transaction.doom();
    }
    replaceWithError(client.out().length(), error, client);
  }

  private void replaceWithError(int start, RespError error, Client client) {
    clients.errorReplies++;
    client.reachedLimit |= client.inExec && error.isOverLimit();
    client.out().rewindTo(start);
    client.out().error(error);
  }
}
