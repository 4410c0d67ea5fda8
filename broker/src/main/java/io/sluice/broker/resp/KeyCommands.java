package io.sluice.broker.resp;

import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topics;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Limits;

/** The commands that find, move and delete whole streams. */
final class KeyCommands {
  private KeyCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("del", -2, KeyCommands::delete)
        .flags("write")
        .takes("key...", "RM delete")
        .needs(Right.ADMIN)
        .does("Deletes streams with their groups.");
    table
        .add("unlink", -2, KeyCommands::delete)
        .flags("write fast")
        .takes("key...", "RM delete")
        .needs(Right.ADMIN)
        .does("Does the same as DEL.");
    table
        .add("exists", -2, KeyCommands::exists)
        .flags("readonly fast")
        .takes("key...", "RO")
        .needs(Right.MONITOR)
        .does("Counts how many of the keys there are.");
    table
        .add("type", 2, KeyCommands::type)
        .flags("readonly fast")
        .takes("key", "RO")
        .needs(Right.MONITOR)
        .does("Tells what a key holds.");
    table
        .add("rename", 3, KeyCommands::rename)
        .flags("write")
        .takes("key newkey", "RW access delete", "OW update")
        .needs(KeyCommands::checkRename)
        .does("Gives a stream another key, in place of any that is there.");
    table
        .add("renamenx", 3, KeyCommands::renameIfFree)
        .flags("write fast")
        .takes("key newkey", "RW access delete", "OW insert")
        .needs(KeyCommands::checkRename)
        .does("Gives a stream another key, if that is free.");
    table
        .add("copy", -3, KeyCommands::copy)
        .flags("write denyoom")
        .takes("key newkey [DB index] [REPLACE]", "RO access", "OW update")
        .needs(KeyCommands::checkCopy)
        .does("Copies a stream with its groups.");
  }

  private static void delete(Arguments args, Client client) {
    long deleted = 0;
    for (Name key : args.namesFrom(1)) {
      deleted += client.keyspace().delete(key) ? 1 : 0;
    }
    client.out().integer(deleted);
  }

  private static void exists(Arguments args, Client client) {
    Keyspace keyspace = client.keyspace();
    client
        .out()
        .integer(args.namesFrom(1).stream().filter(key -> keyspace.get(key) != null).count());
  }

  private static void type(Arguments args, Client client) {
    client.out().status(client.keyspace().get(args.name(1)) == null ? "none" : "stream");
  }

  private static void rename(Arguments args, Client client) {
    Stream stream = client.stream(args, 1);
    Name newKey = args.name(2);
    if (!newKey.equals(stream.key())) {
      client.topics().rename(stream, newKey);
    }
    client.out().ok();
  }

  private static void renameIfFree(Arguments args, Client client) {
    Stream stream = client.stream(args, 1);
    Name newKey = args.name(2);
    boolean free = client.keyspace().get(newKey) == null;
    if (free) {
      client.topics().rename(stream, newKey);
    }
    client.out().integer(free);
  }

  private static void copy(Arguments args, Client client) {
    Topics target = client.topics();
    boolean replace = false;
    for (int i = 3; i < args.count(); i++) {
      if (args.is(i, "REPLACE")) {
        replace = true;
      } else if (args.isOption(i, "DB", 1)) {
        target = client.engine().topics(args.database(++i));
      } else {
        throw RespError.syntax();
      }
    }
    Name key = args.name(1);
    Name newKey = args.name(2);
    if (target == client.topics() && key.equals(newKey)) {
      throw new RespError("ERR source and destination objects are the same");
    }
    Stream source = client.keyspace().get(key);
    if (source == null || (!replace && target.keyspace().get(newKey) != null)) {
      client.out().integer(0);
    } else {
      target.copy(source, newKey);
      client.out().integer(1);
    }
  }

  private static void checkRename(Command command, Arguments args, Client client) {
    client.access().require(Right.ADMIN, args.name(1));
    client.access().requireToReplace(args.name(2));
  }

  /** A copy may go to any database, and what its key is part of differs between them. */
  private static void checkCopy(Command command, Arguments args, Client client) {
    Access access = client.access();
    access.require(Right.ADMIN, args.name(1));
    for (int database = 0; database < Limits.DATABASES; database++) {
      new Access(access.login(), client.engine().topics(database)).requireToReplace(args.name(2));
    }
  }
}
