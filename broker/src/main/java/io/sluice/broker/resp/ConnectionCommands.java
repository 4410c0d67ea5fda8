package io.sluice.broker.resp;

/** The commands with which a client checks and ends its own connection. */
final class ConnectionCommands {
  /** The Redis whose behaviour this port has. Clients choose features by it. */
  static final String REDIS_VERSION = "8.8.0";

  static final String BEFORE_AUTH = "noscript loading stale fast no_auth allow_busy";

  private ConnectionCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("select", 2, ConnectionCommands::select)
        .flags("loading stale fast")
        .inTransaction(Command.InTransaction.ALWAYS_RUN)
        .takes("index")
        .needs(Need.LOGIN)
        .does("Chooses the database.");
    table
        .add("ping", -1, ConnectionCommands::ping)
        .flags("fast")
        .limitedBy(args -> {})
        .takes("[message]")
        .needs(Need.LOGIN)
        .does("Checks that the server answers.");
    table
        .add("echo", 2, ConnectionCommands::echo)
        .flags("loading stale fast")
        .limitedBy(args -> {})
        .takes("message")
        .needs(Need.LOGIN)
        .does("Answers with the message.");
    table
        .add("quit", -1, ConnectionCommands::quit)
        .flags(BEFORE_AUTH)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .needs(Need.NOTHING)
        .does("Closes the connection.");
  }

  private static void select(Arguments args, Client client) {
    client.select(args.database(1));
    client.out().ok();
  }

  private static void ping(Arguments args, Client client) {
    switch (args.count()) {
      case 1 -> client.out().status("PONG");
      case 2 -> echo(args, client);
      default -> throw RespError.arity("ping");
    }
  }

  private static void echo(Arguments args, Client client) {
    client.out().bulk(args.bytes(), args.offset(1), args.length(1));
  }

  private static void quit(Arguments args, Client client) {
    client.out().ok();
    client.wire.closeAfterReplies();
  }
}
