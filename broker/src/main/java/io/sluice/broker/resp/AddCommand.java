package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.stream.EntryBatch;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdRefusal;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** XADD. */
final class AddCommand {
  private final Engine engine;
  private final Keyspace keyspace;
  private final EntryBatch batch = new EntryBatch();

  AddCommand(Engine engine) {
    this.engine = engine;
    this.keyspace = engine.topics().keyspace();
  }

  void xadd(Arguments args, Client client) {
    Name key = args.name(1);
    TrimOptions trimOptions = new TrimOptions();
    boolean mayCreate = true;
    int idIndex = 2;
    while (idIndex < args.count() && !args.is(idIndex, "*")) {
      int next = trimOptions.read(args, idIndex);
      if (next > idIndex) {
        idIndex = next;
      } else if (args.is(idIndex, "NOMKSTREAM")) {
        mayCreate = false;
        idIndex++;
      } else {
        break;
      }
    }
    IdRequest request = idIndex < args.count() ? IdRequest.read(args, idIndex) : IdRequest.AUTO;
    Trim trim = trimOptions.toTrim(keyspace.nodeLimits());
    fillBatch(args, idIndex + 1);
    if (EntryId.MIN.equals(request.exact())) {
      throw refusal(IdRefusal.ZERO);
    }
    Stream stream = keyspace.get(key);
    if (stream == null && !mayCreate) {
      client.out().nilBulk();
      return;
    }

    long nowMs = engine.nowMs();
    EntryId id = stream == null ? request.inEmptyStream(nowMs) : request.in(stream, nowMs);
    engine.topics().publishAt(key, id, batch, nowMs);
    if (trim != null) {
      trim.apply(engine.topics().get(key));
    }
    client.out().id(id);
  }

  private void fillBatch(Arguments args, int firstField) {
    if (firstField >= args.count() || (args.count() - firstField) % 2 != 0) {
      throw RespError.arity("xadd");
    }
    byte[] bytes = args.bytes();
    batch.clear();
    batch.beginEntry();
    for (int i = firstField; i < args.count(); i += 2) {
      batch.addField(
          bytes, args.offset(i), args.length(i), bytes, args.offset(i + 1), args.length(i + 1));
    }
    batch.endEntry();
  }

  private static RespError refusal(IdRefusal refusal) {
    return new RespError(
        switch (refusal) {
          case ZERO -> "ERR The ID specified in XADD must be greater than 0-0";
          case EXHAUSTED ->
              "ERR The stream has exhausted the last possible ID, unable to add more items";
          default ->
              "ERR The ID specified in XADD is equal or smaller than the target stream top item";
        });
  }

  /** The ID argument: a whole ID, {@code ms-*}, or {@code *}. */
  private record IdRequest(@Nullable EntryId exact, OptionalLong ms) {
    static final IdRequest AUTO = new IdRequest(null, OptionalLong.empty());

    static IdRequest read(Arguments args, int index) {
      if (args.is(index, "*")) {
        return AUTO;
      }
      OptionalLong ms = Ids.millisecondOfPartial(args, index);
      return new IdRequest(ms.isPresent() ? null : Ids.exact(args, index), ms);
    }

    EntryId inEmptyStream(long nowMs) {
      long chosenMs = ms.orElse(nowMs);
      return exact != null ? exact : new EntryId(chosenMs, chosenMs == 0 ? 1 : 0);
    }

    EntryId in(Stream stream, long nowMs) {
      EntryId id = exact;
      if (id == null) {
        id = ms.isPresent() ? stream.nextIdWithin(ms.getAsLong()) : stream.nextId(nowMs, 1);
      }
      if (id == null) {
        boolean exhausted = stream.lastId().equals(EntryId.MAX);
        throw refusal(exhausted ? IdRefusal.EXHAUSTED : IdRefusal.NOT_ABOVE_LAST);
      }
      IdRefusal refusal = stream.checkAppend(id);
      if (refusal != null) {
        throw refusal(refusal);
      }
      return id;
    }
  }
}
