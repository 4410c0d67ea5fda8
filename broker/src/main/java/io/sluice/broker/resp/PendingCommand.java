package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.user.Right;

/** XPENDING, as a summary or entry by entry. */
final class PendingCommand {
  private PendingCommand() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xpending", -3, PendingCommand::xpending)
        .flags("readonly")
        .takes("key group [[IDLE min-idle-time] start end count [consumer]]", "RO access")
        .needs(Right.CONSUME)
        .does("Sums up or lists a group's pending entries.");
  }

  private static void xpending(Arguments args, Client client) {
    if (args.count() == 3) {
      summarise(client.group(args), client.out());
    } else {
      list(args, client);
    }
  }

  private static void summarise(Group group, RespWriter out) {
    out.array(4);
    out.integer(group.pending().count());
    EntryId first = group.pending().firstId();
    EntryId last = group.pending().lastId();
    if (first == null || last == null) {
      out.nilBulk();
      out.nilBulk();
      out.nilArray();
      return;
    }
    out.id(first);
    out.id(last);
    int start = out.length();
    int holders = 0;
    for (GroupConsumer consumer : group.consumers().values()) {
      if (consumer.pendingCount() > 0) {
        out.requireRoom();
        out.array(2);
        out.bulk(consumer.name());
        out.bulk(Long.toString(consumer.pendingCount()));
        holders++;
      }
    }
    out.wrapInArray(start, holders);
  }

  private static void list(Arguments args, Client client) {
    RespWriter out = client.out();
    if (args.count() < 6 || args.count() > 9) {
      throw RespError.syntax();
    }
    boolean byIdle = args.is(3, "IDLE");
    long minIdleMs = byIdle ? args.integer(4) : 0;
    int range = byIdle ? 5 : 3;
    if (range + 3 > args.count()) {
      throw RespError.syntax();
    }
    long count = Math.max(0, args.integer(range + 2));
    EntryId from = Ids.rangeStart(args, range);
    EntryId to = Ids.rangeEnd(args, range + 1);
    Group group = client.group(args);
    long nowMs = client.nowMs();
    PendingFilter filter = PendingFilter.idleFor(minIdleMs, nowMs);
    if (range + 3 < args.count()) {
      GroupConsumer owner = group.consumer(args.name(range + 3));
      if (owner == null) {
        out.array(0);
        return;
      }
      filter = filter.heldBy(owner);
    }
    int start = out.length();
    long listed =
        group
            .pending()
            .forEach(
                from,
                to,
                filter,
                count,
                (id, delivery) -> {
                  out.requireRoom();
                  write(id, delivery, nowMs, out);
                  return true;
                });
    out.wrapInArray(start, listed);
  }

  private static void write(EntryId id, Delivery delivery, long nowMs, RespWriter out) {
    GroupConsumer owner = delivery.owner();
    out.array(4);
    out.id(id);
    out.bulk(owner == null ? Name.EMPTY : owner.name());
    out.integer(owner == null ? -1 : delivery.idleMs(nowMs));
    out.integer(delivery.count());
  }
}
