package io.sluice.broker.resp;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdRefusal;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;
import java.util.List;
import java.util.OptionalLong;

/** XSETID, XCFGSET and XIDMPRECORD, which set what a stream knows besides its entries. */
final class StreamSettingCommands {
  private StreamSettingCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xsetid", -3, StreamSettingCommands::xsetid)
        .flags("write denyoom fast")
        .takes("key id [ENTRIESADDED count] [MAXDELETEDID id]", "RW update")
        .needs(Right.ADMIN)
        .does("Sets a stream's last ID and counters.");
    table
        .add("xcfgset", -2, StreamSettingCommands::xcfgset)
        .flags("write fast")
        .takes("key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]", "RW update")
        .needs(Right.ADMIN)
        .does("Sets how long and how many idempotent IDs are remembered.");
    table
        .add("xidmprecord", 5, StreamSettingCommands::xidmprecord)
        .flags("write denyoom fast")
        .takes("key producer token id", "RW update")
        .needs(Right.ADMIN)
        .does("Gives an existing entry an idempotent ID.");
  }

  private static void xsetid(Arguments args, Client client) {
    EntryId lastId = Ids.exact(args, 2);
    OptionalLong added = OptionalLong.empty();
    EntryId maxDeleted = EntryId.MIN;
    for (int i = 3; i < args.count(); i += 2) {
      if (args.isOption(i, "ENTRIESADDED", 1)) {
        added = OptionalLong.of(args.integer(i + 1));
        if (added.getAsLong() < 0) {
          throw new RespError("ERR entries_added must be positive");
        }
      } else if (args.isOption(i, "MAXDELETEDID", 1)) {
        maxDeleted = Ids.exact(args, i + 1);
        if (maxDeleted.isAfter(lastId)) {
          throw Ids.refusal(IdRefusal.BELOW_GIVEN_MAX_DELETED);
        }
      } else {
        throw RespError.syntax();
      }
    }
    Stream stream = client.stream(args, 1);
    client.prefetch().backward(stream, EntryId.MIN, EntryId.MAX, 1).load();
    IdRefusal refusal = stream.setId(lastId, added, maxDeleted);
    if (refusal != null) {
      throw Ids.refusal(refusal);
    }
    client.out().ok();
  }

  private static void xcfgset(Arguments args, Client client) {
    Stream stream = client.stream(args, 1);
    int seconds = 0;
    int perProducer = 0;
    for (int i = 2; i < args.count(); i += 2) {
      if (args.isOption(i, "IDMP-DURATION", 1)) {
        seconds = setting(args, i, seconds, IdempotentIds.Window.MAX_SECONDS, "seconds");
      } else if (args.isOption(i, "IDMP-MAXSIZE", 1)) {
        perProducer =
            setting(args, i, perProducer, IdempotentIds.Window.MAX_PER_PRODUCER, "entries");
      } else {
        throw RespError.syntax();
      }
    }
    if (args.count() == 2) {
      throw new RespError("ERR At least one parameter must be specified");
    }
    IdempotentIds.Window old = stream.idempotenceReport(client.nowMs()).window();
    IdempotentIds.Window window =
        new IdempotentIds.Window(
            seconds == 0 ? old.seconds() : seconds,
            perProducer == 0 ? old.maxPerProducer() : perProducer);
    if (!window.equals(old)) {
      client.engine().budget().admitDelivery();
      stream.idempotentIds().setWindow(window);
    }
    client.out().ok();
  }

  private static int setting(Arguments args, int index, int earlier, int max, String unit) {
    if (earlier != 0) {
      throw new RespError("ERR " + args.keyword(index) + " specified multiple times");
    }
    long value = args.integer(index + 1);
    if (value < 1 || value > max) {
      throw new RespError(
          "ERR " + args.keyword(index) + " must be between 1 and " + max + " " + unit);
    }
    return (int) value;
  }

  private static void xidmprecord(Arguments args, Client client) {
    EntryId id = Ids.exact(args, 4);
    if (args.length(2) == 0 || args.length(3) == 0) {
      throw new RespError(
          "ERR " + (args.length(2) == 0 ? "producer" : "idempotent") + " ID must be non-empty");
    }
    Stream stream = client.stream(args, 1);
    IdempotentIds.Token token = new IdempotentIds.Token(args.name(2), args.name(3));
    client.prefetch().entries(stream, List.of(id)).load();
    if (!stream.contains(id)) {
      throw new RespError("ERR No such message in stream");
    }
    client.engine().budget().admitPublish(0);
    EntryId earlier = stream.idempotentIds().find(token, client.nowMs());
    if (earlier == null) {
      stream.idempotentIds().remember(new IdempotentIds.Use(token, id, client.nowMs()));
    } else if (!earlier.equals(id)) {
      throw new RespError("ERR IID already exists for this producer with a different stream ID");
    }
    client.out().ok();
  }
}
