package io.sluice.broker.resp;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.IdRefusal;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Reads the spellings of an entry ID that Redis's commands take. */
final class Ids {
  private static final int MAX_ID_BYTES = 127;
  private static final String INVALID =
      "ERR Invalid stream ID specified as stream command argument";

  private Ids() {}

  /** Reads {@code ms-seq}, or {@code ms} for {@code ms-0}. */
  static EntryId exact(Arguments args, int index) {
    return parse(args.bytes(), args.offset(index), args.length(index), 0);
  }

  /** Reads all the IDs before any is used, so that a bad one changes nothing. */
  static List<EntryId> list(Arguments args, int first, int end) {
    List<EntryId> ids = new ArrayList<>(end - first);
    for (int i = first; i < end; i++) {
      ids.add(exact(args, i));
    }
    return ids;
  }

  /** Reads IDs up to the first argument that is not one. */
  static List<EntryId> leading(Arguments args, int first) {
    List<EntryId> ids = new ArrayList<>();
    for (int i = first; i < args.count(); i++) {
      try {
        ids.add(exact(args, i));
      } catch (RespError notAnId) {
        break;
      }
    }
    return ids;
  }

  static RespError refusal(IdRefusal refusal) {
    String setId = "ERR The ID specified in XSETID is smaller than ";
    return new RespError(
        switch (refusal) {
          case ZERO -> "ERR The ID specified in XADD must be greater than 0-0";
          case EXHAUSTED ->
              "ERR The stream has exhausted the last possible ID, unable to add more items";
          case NOT_ABOVE_LAST ->
              "ERR The ID specified in XADD is equal or smaller than the target stream top item";
          case BELOW_GIVEN_MAX_DELETED -> setId + "the provided max_deleted_entry_id";
          case BELOW_MAX_DELETED -> setId + "current max_deleted_entry_id";
          case BELOW_TOP_ENTRY -> setId + "the target stream top item";
          case ADDED_BELOW_LENGTH ->
              "ERR The entries_added specified in XSETID is smaller than the target stream length";
        });
  }

  /** Returns the millisecond if the argument is {@code ms-*}. */
  static OptionalLong millisecondOfPartial(Arguments args, int index) {
    byte[] bytes = args.bytes();
    int end = args.offset(index) + args.length(index);
    return args.length(index) > 2
            && args.length(index) <= MAX_ID_BYTES
            && bytes[end - 2] == '-'
            && bytes[end - 1] == '*'
        ? OptionalLong.of(half(bytes, args.offset(index), end - 2))
        : OptionalLong.empty();
  }

  /** Reads an ID that may also be {@code -} or {@code +}. */
  static EntryId bound(Arguments args, int index) {
    return args.is(index, "-")
        ? EntryId.MIN
        : args.is(index, "+") ? EntryId.MAX : exact(args, index);
  }

  /** Reads the low end of a range, which {@code (} makes exclusive. */
  static EntryId rangeStart(Arguments args, int index) {
    if (!isExclusive(args, index)) {
      return bound(args, index);
    }
    EntryId start = parse(args.bytes(), args.offset(index) + 1, args.length(index) - 1, 0).next();
    if (start == null) {
      throw new RespError("ERR invalid start ID for the interval");
    }
    return start;
  }

  /** Reads the high end of a range, where a bare {@code ms} takes in that whole millisecond. */
  static EntryId rangeEnd(Arguments args, int index) {
    if (args.is(index, "-") || args.is(index, "+")) {
      return bound(args, index);
    }
    int skipped = isExclusive(args, index) ? 1 : 0;
    EntryId given =
        parse(
            args.bytes(),
            args.offset(index) + skipped,
            args.length(index) - skipped,
            EntryId.MAX_HALF);
    EntryId end = skipped == 0 ? given : given.previous();
    if (end == null) {
      throw new RespError("ERR invalid end ID for the interval");
    }
    return end;
  }

  private static boolean isExclusive(Arguments args, int index) {
    return args.length(index) > 1 && args.bytes()[args.offset(index)] == '(';
  }

  private static EntryId parse(byte[] bytes, int offset, int length, long missingSeq) {
    if (length > MAX_ID_BYTES) {
      throw invalid();
    }
    int end = offset + length;
    int dash = offset;
    while (dash < end && bytes[dash] != '-' && bytes[dash] != 0) {
      dash++;
    }
    boolean whole = dash < end && bytes[dash] == '-';
    return new EntryId(half(bytes, offset, dash), whole ? half(bytes, dash + 1, end) : missingSeq);
  }

  private static long half(byte[] bytes, int from, int to) {
    return Decimals.parse(bytes, from, to, INVALID);
  }

  private static RespError invalid() {
    return new RespError(INVALID);
  }
}
