package io.sluice.broker.resp;

import io.sluice.broker.access.Access;
import io.sluice.broker.bytes.Name;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.Topic;
import io.sluice.broker.user.Right;
import io.sluice.protocol.Limits;

/** XADD. */
final class AddCommand {
  private final EntryBatch batch = new EntryBatch();

  void addTo(CommandTable.Section table) {
    table
        .add("xadd", -5, this::xadd)
        .flags("write denyoom fast")
        .limitedBy(AddCommand::checkLimits)
        .inTransaction(Command.InTransaction.ALWAYS_RUN)
        .takes(
            "key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [IDMPAUTO producer|IDMP producer token]"
                + " [<MAXLEN|MINID> [=|~] threshold [LIMIT count]] <*|id> <field value>...",
            "RW update")
        .needs(AddCommand::checkAccess)
        .does("Appends an entry.");
  }

  private static void checkAccess(Command command, Arguments args, Client client) {
    Access access = client.access();
    if (!access.allowsEverywhere(Right.ADMIN)) {
      Name key = access.require(Right.PUBLISH, args.name(1));
      if (affectsOthers(args)) {
        access.require(Right.ADMIN, key);
      }
    }
  }

  /** A trim deletes others' messages, and an ID from 2^63 up could leave none for them to use. */
  private static boolean affectsOthers(Arguments args) {
    if (args.is(2, "*")) {
      return false;
    }
    try {
      AddRequest request = AddRequest.parse(args, NodeLimits.DEFAULT);
      EntryId id = request.exactId();
      return request.trim() != null || (id == null ? request.ms().orElse(0) : id.ms()) < 0;
    } catch (RespError | BrokerException refusedWhenRun) {
      return false;
    }
  }

  /** Whatever is wrong besides a size is left for when it runs, as in Redis. */
  private static void checkLimits(Arguments args) {
    if (args.spanBytes() <= Limits.MAX_NAME_BYTES) {
      return;
    }
    try {
      args.checkNameSizes(1, AddRequest.parse(args, NodeLimits.DEFAULT).firstField());
    } catch (BrokerException tooLarge) {
      throw RespError.of(tooLarge);
    } catch (RespError e) {
      args.checkNameSizes(1, 2);
      if (e.isOverLimit()) {
        throw e;
      }
    }
  }

  private void xadd(Arguments args, Client client) {
    Keyspace keyspace = client.keyspace();
    AddRequest request = AddRequest.parse(args, keyspace.nodeLimits());
    Name key = args.name(1);
    Stream stream = keyspace.get(key);
    if (stream == null && !request.mayCreate()) {
      client.out().nilBulk();
      return;
    }
    if (stream == null) {
      client.topics().requireFreeKey(key);
    } else {
      Topic.requireWritable(stream);
    }
    long nowMs = client.nowMs();
    IdempotentIds.Token token = request.token();
    if (token != null && stream != null && stream.hasIdempotentIds()) {
      EntryId earlier = stream.idempotentIds().find(token, nowMs);
      if (earlier != null) {
        stream.idempotentIds().countDuplicate();
        client.out().id(earlier);
        return;
      }
    }
    EntryId id = request.idIn(stream, nowMs);
    fill(args, request.firstField());
    client.topics().admit(batch.packedBytes(), nowMs);
    Trim trim = client.reachedLimit ? null : request.trim();
    if (trim != null && stream != null) {
      client.prefetch().trim(stream, trim, 1).load();
    }

    stream = stream == null ? keyspace.getOrCreate(key) : stream;
    stream.publish(id, 1, batch.packed(), keyspace.nodeLimits());
    if (token != null) {
      stream.idempotentIds().remember(new IdempotentIds.Use(token, id, nowMs));
    }
    if (trim != null) {
      trim.apply(stream);
    }
    client.out().id(id);
  }

  private void fill(Arguments args, int firstField) {
    byte[] bytes = args.bytes();
    batch.clear();
    batch.beginEntry();
    for (int i = firstField; i < args.count(); i += 2) {
      batch.addField(
          bytes, args.offset(i), args.length(i), bytes, args.offset(i + 1), args.length(i + 1));
    }
    batch.endEntry();
  }
}
