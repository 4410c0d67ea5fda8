package io.sluice.broker.parity;

import io.sluice.broker.testing.RespSocket;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Two new connections to one server, and all that was said on them. */
final class Conversation implements AutoCloseable {
  private static final int READ_TIMEOUT_MS = 15_000;

  private final List<RespSocket> sockets;
  private final List<Exchange> exchanges = new ArrayList<>();
  private final boolean[] inTransaction = new boolean[Command.CONNECTIONS];

  Conversation(int port) {
    sockets = List.of(new RespSocket(port, READ_TIMEOUT_MS), new RespSocket(port, READ_TIMEOUT_MS));
  }

  /** Sends the commands in order, each run on one connection as a pipeline. */
  void send(List<Command> commands) {
    for (int start = 0, end = 0; start < commands.size(); start = end) {
      int connection = commands.get(start).connection();
      StringBuilder pipeline = new StringBuilder();
      while (end < commands.size() && commands.get(end).connection() == connection) {
        pipeline.append(commands.get(end++).encoded());
      }
      sockets.get(connection).sendRaw(pipeline.toString());
      commands.subList(start, end).forEach(this::receive);
    }
  }

  private void receive(Command command) {
    Reply reply;
    try {
      reply = Reply.readFrom(sockets.get(command.connection()));
    } catch (UncheckedIOException e) {
      exchanges.add(
          new Exchange(exchanges.size(), command, Reply.of('!', "no reply: " + e.getCause())));
      throw e;
    }
    Exchange exchange = new Exchange(exchanges.size(), command, reply);
    exchanges.add(exchange);
    if (exchange.beginsTransaction() || exchange.endsTransaction()) {
      inTransaction[command.connection()] = exchange.beginsTransaction();
    }
  }

  /** Asks, off the record, on a connection that is not in a transaction. */
  Reply probe(int connection, String... words) {
    sockets.get(connection).sendRaw(RespSocket.encode(words));
    return Reply.readFrom(sockets.get(connection));
  }

  boolean inTransaction(int connection) {
    return inTransaction[connection];
  }

  List<Exchange> exchanges() {
    return exchanges;
  }

  @Override
  public void close() {
    sockets.forEach(RespSocket::close);
  }
}
