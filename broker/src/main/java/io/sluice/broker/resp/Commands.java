package io.sluice.broker.resp;

import io.sluice.broker.engine.Engine;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;

/** The table of commands. A command checks everything first, and refuses by throwing. */
final class Commands {
  private static final int MAX_QUOTED_CHARS = 128;

  /**
   * One command.
   *
   * @param arity the number of arguments with the name, or its negation for "at least"
   */
  private record Command(String name, int arity, BiConsumer<Arguments, Client> action) {}

  private final List<Command> table;

  Commands(Engine engine) {
    AddCommand add = new AddCommand(engine);
    RangeCommands ranges = new RangeCommands(engine);
    GroupCommands groups = new GroupCommands(engine);
    PendingCommand pending = new PendingCommand(engine);
    table =
        List.of(
            new Command("XADD", -5, add::xadd),
            new Command("XACK", -4, groups::xack),
            new Command("XREADGROUP", -7, (args, client) -> GroupRead.start(engine, args, client)),
            new Command("XRANGE", -4, ranges::xrange),
            new Command("XLEN", 2, ranges::xlen),
            new Command("XPENDING", -3, pending::xpending),
            new Command("XGROUP", -2, groups::xgroup),
            new Command("PING", -1, Commands::ping));
  }

  void execute(Arguments args, Client client) {
    int start = client.out().length();
    try {
      find(args).action().accept(args, client);
    } catch (RespError e) {
      client.out().rewindTo(start);
      client.out().error(e.text());
    } catch (BrokerException e) {
      client.out().rewindTo(start);
      client.out().error(errorText(e));
    }
  }

  private static String errorText(BrokerException refusal) {
    return refusal.code() == ErrorCode.MEMORY_FULL
        ? "OOM command not allowed when used memory > 'maxmemory'."
        : "ERR " + refusal.getMessage();
  }

  private Command find(Arguments args) {
    for (Command command : table) {
      if (args.is(0, command.name())) {
        int arity = command.arity();
        if (arity > 0 ? args.count() != arity : args.count() < -arity) {
          throw RespError.arity(command.name().toLowerCase(Locale.ROOT));
        }
        return command;
      }
    }
    throw unknown(args);
  }

  private static RespError unknown(Arguments args) {
    StringBuilder quoted = new StringBuilder();
    for (int i = 1; i < args.count() && quoted.length() < MAX_QUOTED_CHARS; i++) {
      quoted.append('\'').append(args.quote(i)).append("' ");
    }
    String rest = quoted.isEmpty() ? "" : ", with args beginning with: " + quoted;
    return new RespError("ERR unknown command '" + args.quote(0) + "'" + rest);
  }

  private static void ping(Arguments args, Client client) {
    switch (args.count()) {
      case 1 -> client.out().status("PONG");
      case 2 -> client.out().bulk(args.bytes(), args.offset(1), args.length(1));
      default -> throw RespError.arity("ping");
    }
  }
}
