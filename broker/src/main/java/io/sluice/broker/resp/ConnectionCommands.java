package io.sluice.broker.resp;

/** The commands with which a client sets up, checks and ends its own connection. */
final class ConnectionCommands {
  /** The Redis whose behaviour this port has. Clients choose features by it. */
  static final String REDIS_VERSION = "8.8.0";

  /** The only user. As in a Redis with no password set, any password is right for it. */
  static final String USER = "default";

  private static final String BEFORE_AUTH = "noscript loading stale fast no_auth allow_busy";

  private ConnectionCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("hello", -1, ConnectionCommands::hello)
        .flags(BEFORE_AUTH)
        .takes("[protover [AUTH username password] [SETNAME name]]")
        .does("Chooses the protocol, and describes the server.");
    table
        .add("auth", -2, ConnectionCommands::auth)
        .flags(BEFORE_AUTH)
        .takes("[username] password")
        .does("Logs in.");
    table
        .add("select", 2, ConnectionCommands::select)
        .flags("loading stale fast")
        .inTransaction(Command.InTransaction.ALWAYS_RUN)
        .takes("index")
        .does("Chooses the database.");
    table
        .add("ping", -1, ConnectionCommands::ping)
        .flags("fast")
        .limitedBy(args -> {})
        .takes("[message]")
        .does("Checks that the server answers.");
    table
        .add("echo", 2, ConnectionCommands::echo)
        .flags("loading stale fast")
        .limitedBy(args -> {})
        .takes("message")
        .does("Answers with the message.");
    table
        .add("quit", -1, ConnectionCommands::quit)
        .flags(BEFORE_AUTH)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .does("Closes the connection.");
    table
        .add("reset", 1, ConnectionCommands::reset)
        .flags(BEFORE_AUTH)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .does("Makes the connection as it was when new.");
  }

  private static void hello(Arguments args, Client client) {
    RespWriter out = client.out();
    long protocol =
        args.count() == 1
            ? out.protocol()
            : args.integer(1, "ERR Protocol version is not an integer or out of range");
    if (protocol != 2 && protocol != 3) {
      throw new RespError("NOPROTO unsupported protocol version");
    }
    String user = USER;
    String name = client.name;
    for (int i = 2; i < args.count(); i++) {
      if (args.isOption(i, "AUTH", 2)) {
        user = args.text(i + 1);
        i += 2;
      } else if (args.isOption(i, "SETNAME", 1)) {
        name = ClientCommands.clientName(args, ++i);
      } else {
        throw new RespError("ERR Syntax error in HELLO option '" + args.quote(i) + "'");
      }
    }
    logIn(user);
    client.name = name;
    out.useProtocol((int) protocol);
    out.map(7);
    out.field("server").bulk("redis");
    out.field("version").bulk(REDIS_VERSION);
    out.field("proto").integer(protocol);
    out.field("id").integer(client.id);
    out.field("mode").bulk("standalone");
    out.field("role").bulk("master");
    out.field("modules").array(0);
  }

  private static void auth(Arguments args, Client client) {
    if (args.count() > 3) {
      throw RespError.syntax();
    }
    if (args.count() == 2) {
      throw new RespError(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    logIn(args.text(1));
    client.out().ok();
  }

  private static void logIn(String user) {
    if (!user.equals(USER)) {
      throw new RespError("WRONGPASS invalid username-password pair or user is disabled.");
    }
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

  private static void reset(Arguments args, Client client) {
    client.endTransaction();
    client.select(0);
    client.name = "";
    client.out().useProtocol(2);
    client.out().status("RESET");
  }
}
