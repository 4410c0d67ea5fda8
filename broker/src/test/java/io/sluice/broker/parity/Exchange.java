package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.List;

/**
 * A command and its reply.
 *
 * @param position how many commands had been sent before the one that brought this reply
 */
record Exchange(int position, Command command, Reply reply) {

  /**
   * Gives each result of an EXEC to the command that was queued for it, so that it is judged like
   * any other. The EXEC keeps only their number.
   */
  static List<Exchange> withTransactionsUnpacked(List<Exchange> exchanges) {
    List<Exchange> unpacked = new ArrayList<>();
    List<List<Command>> queues = List.of(new ArrayList<>(), new ArrayList<>());
    for (Exchange exchange : exchanges) {
      List<Command> queue = queues.get(exchange.command.connection());
      Reply reply = exchange.reply;
      if (exchange.command.name().equals("EXEC") && reply.items().size() == queue.size()) {
        unpacked.add(exchange.withReply(reply.withEach(result -> Reply.of('+', "result"))));
        for (int i = 0; i < queue.size(); i++) {
          unpacked.add(new Exchange(exchange.position, queue.get(i), reply.at(i)));
        }
      } else {
        unpacked.add(exchange);
      }
      if (exchange.isQueued()) {
        queue.add(exchange.command);
      } else if (exchange.endsTransaction()) {
        queue.clear();
      }
    }
    return unpacked;
  }

  boolean isQueued() {
    return reply.isStatus("QUEUED");
  }

  boolean beginsTransaction() {
    return command.name().equals("MULTI") && !reply.isError();
  }

  boolean endsTransaction() {
    return switch (command.name()) {
      case "EXEC" -> true;
      case "DISCARD", "RESET" -> !reply.isError();
      default -> false;
    };
  }

  Exchange withReply(Reply other) {
    return new Exchange(position, command, other);
  }
}
