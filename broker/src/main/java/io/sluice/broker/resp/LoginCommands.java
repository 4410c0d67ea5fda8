package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.access.Login;
import io.sluice.broker.access.Logins;
import io.sluice.broker.topic.BrokerException;
import io.sluice.protocol.Limits;
import io.vertx.core.Future;

/** HELLO, AUTH and RESET: the commands that settle who a client is. */
final class LoginCommands {
  /** Whom a password alone logs in. With no users, any password is right for it, as in Redis. */
  static final String DEFAULT_USER = "default";

  private final Logins logins;

  LoginCommands(Logins logins) {
    this.logins = logins;
  }

  void addTo(CommandTable.Section table) {
    table
        .add("hello", -1, this::hello)
        .flags(ConnectionCommands.BEFORE_AUTH)
        .takes("[protover [AUTH username password] [SETNAME name]]")
        .needs(Need.NOTHING)
        .does("Chooses the protocol, and describes the server.");
    table
        .add("auth", -2, this::auth)
        .flags(ConnectionCommands.BEFORE_AUTH)
        .takes("[username] password")
        .needs(Need.NOTHING)
        .does("Logs in.");
    table
        .add("reset", 1, this::reset)
        .flags(ConnectionCommands.BEFORE_AUTH)
        .inTransaction(Command.InTransaction.NEVER_QUEUED)
        .needs(Need.NOTHING)
        .does("Makes the connection as it was when new.");
  }

  private void hello(Arguments args, Client client) {
    RespWriter out = client.out();
    long protocol =
        args.count() == 1
            ? out.protocol()
            : args.integer(1, "ERR Protocol version is not an integer or out of range");
    if (protocol != 2 && protocol != 3) {
      throw new RespError("NOPROTO unsupported protocol version");
    }
    int credentials = 0;
    String name = client.name;
    for (int i = 2; i < args.count(); i++) {
      if (args.isOption(i, "AUTH", 2)) {
        credentials = i + 1;
        i += 2;
      } else if (args.isOption(i, "SETNAME", 1)) {
        name = ClientCommands.clientName(args, ++i);
      } else {
        throw new RespError("ERR Syntax error in HELLO option '" + args.quote(i) + "'");
      }
    }
    if (credentials > 0 && !logIn(utf8(args, credentials), utf8(args, credentials + 1), client)) {
      return;
    }
    if (!client.isLoggedIn()) {
      throw new RespError(
          "NOAUTH HELLO needs a login. Send AUTH first, or HELLO <proto> AUTH <user> <pass>.");
    }
    client.name = name;
    out.useProtocol((int) protocol);
    out.map(7);
    out.field("server").bulk("redis");
    out.field("version").bulk(ConnectionCommands.REDIS_VERSION);
    out.field("proto").integer(protocol);
    out.field("id").integer(client.id);
    out.field("mode").bulk("standalone");
    out.field("role").bulk("master");
    out.field("modules").array(0);
  }

  private void auth(Arguments args, Client client) {
    if (args.count() > 3) {
      throw RespError.syntax();
    }
    if (args.count() == 2 && !logins.areNeeded()) {
      throw new RespError(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    if (logIn(
        args.count() == 2 ? DEFAULT_USER : utf8(args, 1), utf8(args, args.count() - 1), client)) {
      client.out().ok();
    }
  }

  /** Tells whether the client is now logged in. If not, its command runs again after the hash. */
  private boolean logIn(String user, String password, Client client) {
    if (!logins.areNeeded()) {
      if (!user.equals(DEFAULT_USER)) {
        throw RespError.wrongPassword();
      }
      return true;
    }
    if (client.inExec) {
      throw RespError.overLimit("ERR a transaction cannot log in");
    }
    Future<Login> outcome = client.pendingLogin;
    client.pendingLogin = null;
    if (outcome == null || outcome.succeeded()) {
      // After a success this is quick, and notices if the user has changed since.
      outcome = logins.withPassword(client.peer, user, password);
    }
    if (!outcome.isComplete()) {
      client.pendingLogin = outcome;
      outcome.onComplete(done -> client.wire.runPutOff());
      return false;
    }
    if (outcome.failed()) {
      throw (BrokerException) outcome.cause();
    }
    client.logInAs(outcome.result());
    return true;
  }

  private void reset(Arguments args, Client client) {
    client.endTransaction();
    client.logInAs(logins.withoutPassword(client.peer));
    client.select(0);
    client.name = "";
    client.out().useProtocol(2);
    client.out().status("RESET");
  }

  private static String utf8(Arguments args, int index) {
    // No password is this long, so the rest need not be copied to be found wrong.
    int length = Math.min(args.length(index), 4 * Limits.MAX_PASSWORD_BYTES);
    return new String(args.bytes(), args.offset(index), length, UTF_8);
  }
}
