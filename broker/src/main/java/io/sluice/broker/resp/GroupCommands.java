package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Consumers;
import io.sluice.broker.delivery.Upkeep;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;

/** XGROUP. */
final class GroupCommands {
  private static final int FIRST_OPTION = 5;
  private static final int MAX_CREATE_ARGUMENTS = 8;

  private record Options(boolean mayCreateStream, long entriesRead) {
    static Options parse(Arguments args) {
      boolean mayCreateStream = false;
      long entriesRead = Group.UNKNOWN_READ_COUNT;
      for (int i = FIRST_OPTION; i < args.count(); i++) {
        if (args.is(i, "MKSTREAM") && args.is(1, "CREATE")) {
          mayCreateStream = true;
        } else if (args.isOption(i, "ENTRIESREAD", 1)) {
          entriesRead = args.integer(++i);
          if (entriesRead < Group.UNKNOWN_READ_COUNT) {
            throw new RespError("ERR value for ENTRIESREAD must be positive or -1");
          }
        } else {
          throw RespError.subcommandSyntax(args);
        }
      }
      return new Options(mayCreateStream, entriesRead);
    }
  }

  private GroupCommands() {}

  static void addTo(CommandTable.Section table) {
    table.addParent("xgroup", "Makes and changes groups.");
    table
        .add("xgroup|create", -5, GroupCommands::create)
        .flags("write denyoom")
        .takes("key group <id|$> [MKSTREAM] [ENTRIESREAD count]", "RW insert")
        .needs(Right.CONSUME)
        .does("Makes a group that reads on after an ID.");
    table
        .add("xgroup|setid", -5, GroupCommands::setId)
        .flags("write")
        .takes("key group <id|$> [ENTRIESREAD count]", "RW update")
        .needs(Right.ADMIN)
        .does("Moves a group to another ID.");
    table
        .add("xgroup|destroy", 4, GroupCommands::destroy)
        .flags("write")
        .takes("key group", "RW delete")
        .needs(Right.ADMIN)
        .does("Deletes a group with its pending entries.");
    table
        .add("xgroup|createconsumer", 5, GroupCommands::createConsumer)
        .flags("write denyoom")
        .takes("key group consumer", "RW insert")
        .needs(Right.CONSUME)
        .does("Adds a consumer.");
    table
        .add("xgroup|delconsumer", 5, GroupCommands::deleteConsumer)
        .flags("write")
        .takes("key group consumer", "RW delete")
        .needs(Right.CONSUME)
        .does(
            "Deletes a consumer. What it holds stops being pending, or under a policy goes back to the group.");
  }

  /** Returns the group that a subcommand names in a stream that exists, or refuses. */
  static Group groupIn(Stream stream, Arguments args) {
    Group group = stream.group(args.name(3));
    if (group == null) {
      throw RespError.noGroup(stream.key(), args.name(3));
    }
    return group;
  }

  private static void create(Arguments args, Client client) {
    Options options = Options.parse(args);
    Name key = args.name(2);
    Name name = args.name(3);
    Stream stream = options.mayCreateStream ? client.keyspace().get(key) : stream(args, client);
    if (args.count() > MAX_CREATE_ARGUMENTS) {
      throw RespError.subcommandSyntax(args);
    }
    EntryId end = stream == null ? EntryId.MIN : stream.lastId();
    EntryId position = args.is(4, "$") ? end : Ids.exact(args, 4);
    if (stream != null && stream.group(name) != null) {
      throw new RespError("BUSYGROUP Consumer Group name already exists");
    }
    client.topics().requireFreeKey(key);
    client.engine().budget().admitDelivery();
    client.keyspace().getOrCreate(key).createGroup(name, position, options.entriesRead);
    client.out().ok();
  }

  private static void setId(Arguments args, Client client) {
    Options options = Options.parse(args);
    Stream stream = stream(args, client);
    Group group = groupIn(stream, args);
    if (args.count() > FIRST_OPTION + 2) {
      throw RespError.subcommandSyntax(args);
    }
    EntryId position = args.is(4, "$") ? stream.lastId() : Ids.bound(args, 4);
    Upkeep.move(group, position, stream.plausibleReadCount(options.entriesRead));
    client.out().ok();
  }

  private static void destroy(Arguments args, Client client) {
    client.out().integer(stream(args, client).destroyGroup(args.name(3)));
  }

  private static void createConsumer(Arguments args, Client client) {
    Group group = groupIn(stream(args, client), args);
    Name name = args.name(4);
    boolean missing = group.consumer(name) == null;
    if (missing) {
      client.engine().budget().admitDelivery();
      group.seeConsumer(name, client.nowMs());
    }
    client.out().integer(missing);
  }

  private static void deleteConsumer(Arguments args, Client client) {
    Group group = groupIn(stream(args, client), args);
    Name name = args.name(4);
    client
        .out()
        .integer(group.hasPolicy() ? Consumers.dismiss(group, name) : group.deleteConsumer(name));
  }

  private static Stream stream(Arguments args, Client client) {
    Stream stream = client.keyspace().get(args.name(2));
    if (stream == null) {
      throw new RespError(
          "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want"
              + " to use the MKSTREAM option to create an empty stream automatically.");
    }
    return stream;
  }
}
