package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupConsumer;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.stream.PendingRun;
import io.sluice.broker.stream.Ranges;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.user.Right;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** XINFO. It has Redis's fields and no others, since some clients refuse one they do not know. */
final class StreamInfoCommands {
  private static final int SHARED_STREAM_FIELDS = 13;
  private static final long DEFAULT_FULL_COUNT = 10;

  private StreamInfoCommands() {}

  static void addTo(CommandTable.Section table) {
    table.addParent("xinfo", "Describes streams, groups and consumers.");
    table
        .add("xinfo|stream", -3, StreamInfoCommands::stream)
        .flags("readonly")
        .takes("key [FULL [COUNT count]]", "RO access")
        .needs(Right.CONSUME)
        .does("Describes a stream.");
    table
        .add("xinfo|groups", 3, StreamInfoCommands::groups)
        .flags("readonly")
        .takes("key", "RO access")
        .needs(Right.MONITOR)
        .does("Describes a stream's groups.");
    table
        .add("xinfo|consumers", 4, StreamInfoCommands::consumers)
        .flags("readonly")
        .takes("key group", "RO access")
        .needs(Right.MONITOR)
        .does("Describes a group's consumers.");
  }

  private static void stream(Arguments args, Client client) {
    Stream stream = client.stream(args, 2);
    RespWriter out = client.out();
    if (args.count() == 3) {
      client
          .prefetch()
          .forward(stream, EntryId.MIN, EntryId.MAX, 1)
          .backward(stream, EntryId.MIN, EntryId.MAX, 1)
          .load();
      out.map(SHARED_STREAM_FIELDS + 3);
      writeSharedFields(stream, client);
      out.field("groups").integer(stream.groups().size());
      writeEntry(stream, stream.firstId(), out.field("first-entry"));
      writeEntry(stream, stream.topId(), out.field("last-entry"));
      return;
    }
    long count = fullCount(args);
    client
        .prefetch()
        .forward(stream, EntryId.MIN, EntryId.MAX, count)
        .backlogs(stream.groups().values())
        .load();
    out.map(SHARED_STREAM_FIELDS + 2);
    writeSharedFields(stream, client);
    int start = out.field("entries").length();
    out.wrapInArray(
        start,
        Ranges.forward(stream, EntryId.MIN, EntryId.MAX, count, RangeCommands.writingAll(out)));
    out.field("groups").each(stream.groups().values(), group -> writeInFull(group, count, out));
  }

  private static long fullCount(Arguments args) {
    boolean counted = args.count() == 6 && args.is(4, "COUNT");
    if (!args.is(3, "FULL") || (args.count() != 4 && !counted)) {
      throw RespError.subcommandSyntax(args);
    }
    long count = counted ? args.integer(5) : DEFAULT_FULL_COUNT;
    return count == 0 ? Long.MAX_VALUE : count < 0 ? DEFAULT_FULL_COUNT : count;
  }

  /** There is no radix tree. Both of its counts give the number of nodes. */
  private static void writeSharedFields(Stream stream, Client client) {
    RespWriter out = client.out();
    IdempotentIds.Report tokens = stream.idempotenceReport(client.nowMs());
    out.field("length").integer(stream.length());
    out.field("radix-tree-keys").integer(stream.nodeCount());
    out.field("radix-tree-nodes").integer(stream.nodeCount());
    out.field("last-generated-id").id(stream.lastId());
    out.field("max-deleted-entry-id").id(stream.maxDeletedId());
    out.field("entries-added").integer(stream.entriesAdded());
    out.field("recorded-first-entry-id")
        .id(Objects.requireNonNullElse(stream.firstId(), EntryId.MIN));
    out.field("idmp-duration").integer(tokens.window().seconds());
    out.field("idmp-maxsize").integer(tokens.window().maxPerProducer());
    out.field("pids-tracked").integer(tokens.producers());
    out.field("iids-tracked").integer(tokens.tokens());
    out.field("iids-added").integer(tokens.added());
    out.field("iids-duplicates").integer(tokens.duplicates());
  }

  private static void writeEntry(Stream stream, @Nullable EntryId id, RespWriter out) {
    if (id == null) {
      out.nilBulk();
    } else {
      Ranges.forward(
          stream,
          id,
          id,
          1,
          (entry, deliveryCount) -> {
            out.entry(entry);
            return true;
          });
    }
  }

  private static void writeInFull(Group group, long count, RespWriter out) {
    out.map(8);
    out.field("name").bulk(group.name());
    writeProgress(group, out);
    out.field("pel-count").integer(group.pending().count());
    out.field("nacked-count").integer(group.pending().unownedCount());
    int start = out.field("pending").length();
    out.wrapInArray(
        start,
        group
            .pending()
            .forEach(
                EntryId.MIN,
                EntryId.MAX,
                PendingFilter.ALL,
                count,
                (id, delivery) -> writePending(id, delivery, true, out)));
    Map<GroupConsumer, List<PendingRun>> held = group.firstRunsOfEachConsumer(count);
    out.field("consumers")
        .each(
            group.consumers().values(),
            consumer -> {
              out.map(5);
              out.field("name").bulk(consumer.name());
              out.field("seen-time").integer(consumer.seenAtMs());
              out.field("active-time").integer(consumer.activeAtMs());
              out.field("pel-count").integer(consumer.pendingCount());
              out.field("pending").array(Math.min(count, consumer.pendingCount()));
              for (PendingRun run : held.getOrDefault(consumer, List.of())) {
                for (int i = 0; i < run.length(); i++) {
                  writePending(run.first().plus(i), run.delivery(), false, out);
                }
              }
            });
  }

  private static boolean writePending(
      EntryId id, Delivery delivery, boolean withOwner, RespWriter out) {
    GroupConsumer owner = delivery.owner();
    out.requireRoom();
    out.array(withOwner ? 4 : 3);
    out.id(id);
    if (withOwner) {
      out.bulk(owner == null ? Name.EMPTY : owner.name());
    }
    out.integer(owner == null ? 0 : delivery.deliveredAtMs());
    out.integer(delivery.count());
    return true;
  }

  private static void groups(Arguments args, Client client) {
    RespWriter out = client.out();
    Collection<Group> groups = client.stream(args, 2).groups().values();
    client.prefetch().backlogs(groups).load();
    out.each(
        groups,
        group -> {
          out.map(6);
          out.field("name").bulk(group.name());
          out.field("consumers").integer(group.consumers().size());
          out.field("pending").integer(group.pending().count());
          writeProgress(group, out);
        });
  }

  private static void writeProgress(Group group, RespWriter out) {
    out.field("last-delivered-id").id(group.position());
    if (group.entriesRead() == Group.UNKNOWN_READ_COUNT) {
      out.field("entries-read").nilBulk();
    } else {
      out.field("entries-read").integer(group.entriesRead());
    }
    out.field("lag").integer(group.lag());
  }

  private static void consumers(Arguments args, Client client) {
    RespWriter out = client.out();
    long nowMs = client.nowMs();
    out.each(
        GroupCommands.groupIn(client.stream(args, 2), args).consumers().values(),
        consumer -> {
          boolean wasActive = consumer.activeAtMs() != GroupConsumer.NEVER_ACTIVE;
          out.map(4);
          out.field("name").bulk(consumer.name());
          out.field("pending").integer(consumer.pendingCount());
          out.field("idle").integer(Math.max(0, nowMs - consumer.seenAtMs()));
          out.field("inactive")
              .integer(wasActive ? Math.max(0, nowMs - consumer.activeAtMs()) : -1);
        });
  }
}
