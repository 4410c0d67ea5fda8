package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.topic.Topics;

/** XGROUP CREATE and XACK. */
final class GroupCommands {
  private static final int MAX_CREATE_ARGUMENTS = 8;

  private final Topics topics;

  GroupCommands(Engine engine) {
    this.topics = engine.topics();
  }

  void xgroup(Arguments args, Client client) {
    if (!args.is(1, "CREATE")) {
      throw new RespError(
          "ERR unknown subcommand '" + args.quote(1) + "'. This server has XGROUP CREATE.");
    }
    if (args.count() < 5) {
      throw RespError.arity("xgroup|create");
    }
    boolean mayCreateStream = false;
    long entriesRead = Group.UNKNOWN_READ_COUNT;
    for (int i = 5; i < args.count(); i++) {
      if (args.is(i, "MKSTREAM")) {
        mayCreateStream = true;
      } else if (args.is(i, "ENTRIESREAD") && i + 1 < args.count()) {
        entriesRead = args.integer(++i);
        if (entriesRead < Group.UNKNOWN_READ_COUNT) {
          throw new RespError("ERR value for ENTRIESREAD must be positive or -1");
        }
      } else {
        throw badOptions(args);
      }
    }
    Name key = args.name(2);
    Name name = args.name(3);
    Stream stream = topics.keyspace().get(key);
    if (stream == null && !mayCreateStream) {
      throw new RespError(
          "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want"
              + " to use the MKSTREAM option to create an empty stream automatically.");
    }
    if (args.count() > MAX_CREATE_ARGUMENTS) {
      throw badOptions(args);
    }
    EntryId end = stream == null ? EntryId.MIN : stream.lastId();
    EntryId position = args.is(4, "$") ? end : Ids.exact(args, 4);
    if (stream != null && stream.group(name) != null) {
      throw new RespError("BUSYGROUP Consumer Group name already exists");
    }
    topics.budget().admitDelivery();
    topics.keyspace().getOrCreate(key).createGroup(name, position, entriesRead);
    client.out().status("OK");
  }

  private static RespError badOptions(Arguments args) {
    return new RespError(
        "ERR unknown subcommand or wrong number of arguments for '%s'. Try XGROUP HELP."
            .formatted(args.quote(1)));
  }

  void xack(Arguments args, Client client) {
    Group group = topics.keyspace().group(args.name(1), args.name(2));
    if (group == null) {
      client.out().integer(0);
      return;
    }
    EntryId[] ids = new EntryId[args.count() - 3];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = Ids.exact(args, i + 3);
    }
    long acked = 0;
    for (int start = 0, end; start < ids.length; start = end) {
      end = start + 1;
      while (end < ids.length && ids[end].seq() != 0 && ids[end].equals(ids[end - 1].plus(1))) {
        end++;
      }
      acked += group.release(ids[start], end - start);
    }
    client.out().integer(acked);
  }
}
