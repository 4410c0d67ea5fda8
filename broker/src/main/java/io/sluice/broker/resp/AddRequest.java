package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdRefusal;
import io.sluice.broker.stream.IdempotentIds;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.stream.Trim;
import io.sluice.broker.topic.MessageFields;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of XADD, checked.
 *
 * @param exactId null unless a whole ID was given
 * @param ms the millisecond of {@code ms-*}
 * @param token what the producer calls the entry, if it may be a retry
 */
record AddRequest(
    boolean mayCreate,
    @Nullable Trim trim,
    IdempotentIds.@Nullable Token token,
    @Nullable EntryId exactId,
    OptionalLong ms,
    int firstField) {

  private static final int NONE = 0;

  static AddRequest parse(Arguments args, NodeLimits nodes) {
    TrimOptions trim = new TrimOptions();
    boolean mayCreate = true;
    int tokenIndex = NONE;
    int index = 2;
    while (index < args.count() && !args.is(index, "*")) {
      int next = trim.read(args, index);
      if (next > index) {
        index = next;
      } else if (args.is(index, "NOMKSTREAM")) {
        mayCreate = false;
        index++;
      } else if (args.isOption(index, "IDMP", 2) || args.isOption(index, "IDMPAUTO", 1)) {
        if (tokenIndex != NONE) {
          throw new RespError("ERR syntax error, IDMP/IDMPAUTO specified multiple times");
        }
        tokenIndex = index;
        index = skipToken(args, index);
      } else {
        break;
      }
    }
    boolean given = index < args.count() && !args.is(index, "*");
    OptionalLong ms = given ? Ids.millisecondOfPartial(args, index) : OptionalLong.empty();
    EntryId exactId = given && ms.isEmpty() ? Ids.exact(args, index) : null;
    if (given && tokenIndex != NONE) {
      throw new RespError(
          "ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
    }
    Trim chosenTrim = trim.toTrim(nodes);
    int firstField = index + 1;
    if (firstField >= args.count() || (args.count() - firstField) % 2 != 0) {
      throw RespError.arity("xadd");
    }
    if (EntryId.MIN.equals(exactId)) {
      throw Ids.refusal(IdRefusal.ZERO);
    }
    checkSize(args, firstField);
    IdempotentIds.Token token = tokenIndex == NONE ? null : token(args, tokenIndex, firstField);
    return new AddRequest(mayCreate, chosenTrim, token, exactId, ms, firstField);
  }

  /** Returns the ID for the entry, in a stream that may not exist yet. */
  EntryId idIn(@Nullable Stream stream, long nowMs) {
    if (stream == null) {
      long chosenMs = ms.orElse(nowMs);
      return exactId != null ? exactId : new EntryId(chosenMs, chosenMs == 0 ? 1 : 0);
    }
    EntryId id = exactId;
    if (id == null) {
      id = ms.isPresent() ? stream.nextIdWithin(ms.getAsLong()) : stream.nextId(nowMs, 1);
    }
    if (id == null) {
      boolean exhausted = stream.lastId().equals(EntryId.MAX);
      throw Ids.refusal(exhausted ? IdRefusal.EXHAUSTED : IdRefusal.NOT_ABOVE_LAST);
    }
    IdRefusal refusal = stream.checkAppend(id);
    if (refusal != null) {
      throw Ids.refusal(refusal);
    }
    return id;
  }

  /** Comes before anything copies or sorts the fields. */
  private static void checkSize(Arguments args, int firstField) {
    long fieldBytes = 0;
    for (int i = firstField; i < args.count(); i++) {
      fieldBytes += args.length(i);
    }
    MessageFields.checkSize(fieldBytes, (args.count() - firstField) / 2);
  }

  private static int skipToken(Arguments args, int index) {
    String requires = "ERR syntax error, " + args.keyword(index) + " requires a non-empty ";
    if (args.length(index + 1) == 0) {
      throw new RespError(requires + "producer ID");
    }
    if (args.is(index, "IDMPAUTO")) {
      return index + 2;
    }
    if (args.length(index + 2) == 0) {
      throw new RespError(requires + "idempotent ID");
    }
    return index + 3;
  }

  private static IdempotentIds.Token token(Arguments args, int index, int firstField) {
    Name id = args.is(index, "IDMP") ? args.name(index + 2) : ContentId.of(args, firstField);
    return new IdempotentIds.Token(args.name(index + 1), id);
  }
}
