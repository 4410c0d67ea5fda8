package io.sluice.broker.resp;

import io.sluice.broker.access.Logins;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** CLIENT, by which clients describe themselves and operators find and stop them. */
final class ClientCommands {
  private static final String FLAGS = "noscript loading stale";
  private static final String ADMIN = "admin " + FLAGS;

  private final Clients clients;
  private final Logins logins;

  ClientCommands(Clients clients, Logins logins) {
    this.logins = logins;
    this.clients = clients;
  }

  void addTo(CommandTable.Section table) {
    table.addParent("client", "Looks at and changes connections.");
    table
        .add("client|id", 2, (args, client) -> client.out().integer(client.id))
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Gives this connection's number.");
    table
        .add("client|setname", 3, ClientCommands::setName)
        .flags(FLAGS)
        .takes("name")
        .needs(Need.LOGIN)
        .does("Names this connection.");
    table
        .add("client|getname", 2, ClientCommands::getName)
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Gives this connection's name.");
    table
        .add("client|setinfo", 4, ClientCommands::setInfo)
        .flags(FLAGS)
        .takes("<LIB-NAME name|LIB-VER version>")
        .needs(Need.LOGIN)
        .does("Says which library this connection comes from.");
    table
        .add("client|info", 2, (args, client) -> client.out().verbatim(describe(client)))
        .flags(FLAGS)
        .needs(Need.LOGIN)
        .does("Describes this connection.");
    table
        .add("client|list", -2, this::list)
        .flags(ADMIN)
        .takes("[TYPE type|ID id...]")
        .does("Describes connections.");
    table
        .add("client|kill", -3, this::kill)
        .flags(ADMIN)
        .takes(
            "<address|<ID id|TYPE type|USER user|ADDR address|LADDR address|SKIPME yes-no|MAXAGE seconds>...>")
        .does("Closes connections.");
    table
        .add("client|unblock", -3, this::unblock)
        .flags(ADMIN)
        .takes("id [TIMEOUT|ERROR]")
        .does("Ends a connection's wait.");
  }

  static String clientName(Arguments args, int index) {
    return word(args, index, "Client names");
  }

  /** A space or a line break would let a client forge fields in CLIENT LIST. */
  private static String word(Arguments args, int index, String what) {
    String text = args.text(index);
    if (!shown(text).chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw new RespError(
          "ERR " + what + " cannot contain spaces, newlines or special characters.");
    }
    return text;
  }

  /** As in Redis, what follows a zero byte is neither checked nor listed. */
  private static String shown(String word) {
    return word.split("\0", -1)[0];
  }

  private static void setName(Arguments args, Client client) {
    client.name = clientName(args, 2);
    client.out().ok();
  }

  private static void getName(Arguments args, Client client) {
    if (client.name.isEmpty()) {
      client.out().nilBulk();
    } else {
      client.out().bulk(client.name);
    }
  }

  private static void setInfo(Arguments args, Client client) {
    switch (args.keyword(2)) {
      case "LIB-NAME" -> client.libraryName = word(args, 3, args.quote(2));
      case "LIB-VER" -> client.libraryVersion = word(args, 3, args.quote(2));
      default -> throw new RespError("ERR Unrecognized option '" + args.quote(2) + "'");
    }
    client.out().ok();
  }

  private void list(Arguments args, Client client) {
    Collection<Client> chosen = clients.all();
    if (args.count() == 4 && args.is(2, "TYPE")) {
      chosen = isNormalType(args, 3) ? chosen : List.of();
    } else if (args.isOption(2, "ID", 1)) {
      chosen = new LinkedHashSet<>();
      for (int i = 3; i < args.count(); i++) {
        Client found = clients.get(args.integer(i, "ERR Invalid client ID"));
        if (found != null) {
          chosen.add(found);
        }
      }
    } else if (args.count() > 2) {
      throw RespError.syntax();
    }
    StringBuilder lines = new StringBuilder();
    for (Client each : chosen) {
      client.out().requireRoomFor(lines.append(describe(each)).length());
    }
    client.out().verbatim(lines.toString());
  }

  private void kill(Arguments args, Client client) {
    boolean byAddress = args.count() == 3;
    Predicate<Client> filter = byAddress ? hasAddress(args.text(2)) : filter(args, client);
    List<Client> chosen = clients.all().stream().filter(filter).toList();
    if (!byAddress) {
      client.out().integer(chosen.size());
    } else if (chosen.isEmpty()) {
      throw new RespError("ERR No such client");
    } else {
      client.out().ok();
    }
    for (Client each : chosen) {
      if (each == client) {
        each.wire.closeAfterReplies();
      } else {
        each.wire.abort();
      }
    }
  }

  /** The last value of each option counts, and a client must match them all. */
  private Predicate<Client> filter(Arguments args, Client caller) {
    Map<String, Predicate<Client>> tests = new HashMap<>(Map.of("SKIPME", each -> each != caller));
    for (int i = 2; i < args.count(); i += 2) {
      if (i + 1 == args.count()) {
        throw RespError.syntax();
      }
      tests.put(args.keyword(i), test(args, i, caller));
    }
    return each -> tests.values().stream().allMatch(test -> test.test(each));
  }

  private Predicate<Client> test(Arguments args, int option, Client caller) {
    int value = option + 1;
    switch (args.keyword(option)) {
      case "ID" -> {
        long id = args.positive(value, "ERR client-id should be greater than 0");
        return each -> each.id == id;
      }
      case "MAXAGE" -> {
        args.integer(value, "ERR maxage is not an integer or out of range");
        long seconds = args.positive(value, "ERR maxage should be greater than 0");
        return each -> secondsSince(each.connectedAtMs, each) >= seconds;
      }
      case "TYPE" -> {
        boolean normal = isNormalType(args, value);
        return each -> normal;
      }
      case "ADDR" -> {
        return hasAddress(args.text(value));
      }
      case "LADDR" -> {
        String address = args.text(value);
        return each -> each.wire.localAddress().equals(address);
      }
      case "USER" -> {
        String user = args.text(value);
        if (!user.equals(LoginCommands.DEFAULT_USER) && !logins.isUser(user)) {
          throw new RespError("ERR No such user '" + args.quote(value) + "'");
        }
        return each -> each.userName().equals(user);
      }
      case "SKIPME" -> {
        boolean skip = args.is(value, "YES");
        if (!skip && !args.is(value, "NO")) {
          throw RespError.syntax();
        }
        return each -> !skip || each != caller;
      }
      default -> throw RespError.syntax();
    }
  }

  private static Predicate<Client> hasAddress(String address) {
    return each -> each.wire.remoteAddress().equals(address);
  }

  private static boolean isNormalType(Arguments args, int index) {
    return switch (args.keyword(index)) {
      case "NORMAL" -> true;
      case "MASTER", "REPLICA", "SLAVE", "PUBSUB" -> false;
      default -> throw new RespError("ERR Unknown client type '" + args.quote(index) + "'");
    };
  }

  private void unblock(Arguments args, Client client) {
    if (args.count() > 4) {
      throw RespError.subcommandSyntax(args);
    }
    boolean withError = args.count() == 4 && args.is(3, "ERROR");
    if (args.count() == 4 && !withError && !args.is(3, "TIMEOUT")) {
      throw new RespError("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    }
    Client target = clients.get(args.integer(2));
    BlockedCommand blocked = target == null ? null : target.blocked;
    client.out().integer(blocked != null);
    if (blocked != null && withError) {
      blocked.fail(new RespError("UNBLOCKED client unblocked via CLIENT UNBLOCK"));
    } else if (blocked != null) {
      blocked.timeOut();
    }
  }

  /** Typed parsers expect Redis's fields. Those about buffers that Sluice does not have are 0. */
  private static String describe(Client client) {
    Transaction transaction = client.transaction;
    String flags = (transaction == null ? "" : "x") + (client.blocked == null ? "" : "b");
    long inputBytes = client.wire.inputBytes();
    long outputBytes = client.wire.outputBytes();
    return String.format(
        Locale.ROOT,
        "id=%d addr=%s laddr=%s fd=-1 name=%s age=%d idle=%d flags=%s db=%d sub=0 psub=0 ssub=0"
            + " multi=%d watch=%d qbuf=%d qbuf-free=0 argv-mem=0 multi-mem=%d rbs=0 rbp=0 obl=0"
            + " oll=0 omem=%d tot-mem=%d events=r cmd=%s user=%s redir=-1 resp=%d lib-name=%s"
            + " lib-ver=%s\n",
        client.id,
        client.wire.remoteAddress(),
        client.wire.localAddress(),
        shown(client.name),
        secondsSince(client.connectedAtMs, client),
        secondsSince(client.activeAtMs, client),
        flags.isEmpty() ? "N" : flags,
        client.keyspace().database(),
        transaction == null ? -1 : transaction.size(),
        client.watchedKeys(),
        Math.max(0, inputBytes - client.memoryBytes()),
        transaction == null ? 0 : transaction.memoryBytes(),
        outputBytes,
        inputBytes + outputBytes,
        client.lastCommand == null ? "NULL" : client.lastCommand.name,
        client.userName(),
        client.out().protocol(),
        shown(client.libraryName),
        shown(client.libraryVersion));
  }

  private static long secondsSince(long atMs, Client client) {
    return Math.max(0, client.nowMs() - atMs) / 1000;
  }
}
