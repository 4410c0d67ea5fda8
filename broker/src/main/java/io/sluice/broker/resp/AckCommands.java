package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Settlement;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.Nack;
import io.sluice.broker.user.Right;
import java.util.List;
import java.util.OptionalLong;

/** XACK and XNACK. */
final class AckCommands {
  private AckCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xack", -4, AckCommands::xack)
        .flags("write fast")
        .takes("key group id...", "RW update")
        .needs(Right.CONSUME)
        .does("Marks entries as done.");
    table
        .add("xnack", -7, AckCommands::xnack)
        .flags("write fast")
        .takes(
            "key group <SILENT|FAIL|FATAL> IDS numids id... [RETRYCOUNT count] [FORCE]",
            "RW update")
        .needs(Right.CONSUME)
        .does("Hands pending entries back, for any claim to take at once.");
  }

  private static void xack(Arguments args, Client client) {
    Group group = client.keyspace().group(args.name(1), args.name(2));
    if (group == null) {
      client.out().integer(0);
      return;
    }
    List<EntryId> ids = Ids.list(args, 3, args.count());
    long acked = 0;
    for (int start = 0, end; start < ids.size(); start = end) {
      EntryId first = ids.get(start);
      end = start + 1;
      while (end < ids.size()
          && ids.get(end).seq() != 0
          && ids.get(end).equals(first.plus(end - start))) {
        end++;
      }
      acked +=
          group.hasPolicy()
              ? settle(Settlement.ACK, group, first, end - start)
              : group.ack(first, end - start);
    }
    client.out().integer(acked);
  }

  private static int settle(Settlement settlement, Group group, EntryId first, int count) {
    int[] done = {0};
    settlement.apply(
        group,
        new Settlement.Receipt(first, count, 0),
        (outcome, messages) -> done[0] += outcome == Settlement.Outcome.DONE ? messages : 0);
    return done[0];
  }

  /**
   * The policy keeps the counts and decides what is pending, so RETRYCOUNT and FORCE do nothing.
   */
  private static long nackUnderPolicy(Group group, String mode, List<EntryId> ids, long nowMs) {
    Settlement nack =
        switch (mode) {
          case "SILENT" -> Settlement.release(0, nowMs);
          case "FAIL" -> Settlement.fail(OptionalLong.empty(), Name.of("XNACK FAIL"), nowMs);
          default -> Settlement.bury(Name.of("XNACK FATAL"), nowMs);
        };
    return ids.stream().mapToLong(id -> settle(nack, group, id, 1)).sum();
  }

  private static void xnack(Arguments args, Client client) {
    Group group = client.group(args);
    Nack nack =
        switch (args.keyword(3)) {
          case "SILENT" -> Nack.SILENT;
          case "FAIL" -> Nack.FAIL;
          case "FATAL" -> Nack.FATAL;
          default -> throw new RespError("ERR mode must be SILENT, FAIL, or FATAL");
        };
    boolean force = false;
    int firstId = 0;
    long idCount = 0;
    for (int i = 4; i < args.count(); i++) {
      if (args.isOption(i, "IDS", 1)) {
        idCount = args.positive(++i, Integer.MAX_VALUE, "ERR numids must be a positive integer");
        firstId = i + 1;
        if (idCount > args.count() - firstId) {
          throw new RespError("ERR number of IDs doesn't match numids");
        }
        i += (int) idCount;
      } else if (args.isOption(i, "RETRYCOUNT", 1)) {
        long count = args.integer(++i);
        if (count < 0) {
          throw new RespError("ERR Invalid RETRYCOUNT value, must be >= 0");
        }
        nack = Nack.settingCount(count);
      } else if (args.is(i, "FORCE")) {
        force = true;
      } else {
        throw new RespError("ERR Unrecognized XNACK option '" + args.quote(i) + "'");
      }
    }
    if (idCount == 0) {
      throw new RespError("ERR syntax error, expected IDS keyword");
    }
    List<EntryId> ids = Ids.list(args, firstId, firstId + (int) idCount);
    if (group.hasPolicy()) {
      client.out().integer(nackUnderPolicy(group, args.keyword(3), ids, client.nowMs()));
      return;
    }
    if (force) {
      client.engine().budget().admitPending(ids.size());
      client.prefetch().loadToChange(group.stream(), ids);
    }
    long nacked = 0;
    for (EntryId id : ids) {
      nacked += nack.apply(group, id, force) ? 1 : 0;
    }
    client.out().integer(nacked);
  }
}
