package io.sluice.broker.resp;

import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.NodeLimits;
import io.sluice.broker.stream.References;
import io.sluice.broker.stream.Trim;
import org.jspecify.annotations.Nullable;

/** Collects the options that ask for a trim, which may stand among a command's others. */
final class TrimOptions {
  /** Without LIMIT, an approximate trim drops no more than this many nodes' worth of entries. */
  private static final int DEFAULT_LIMIT_NODES = 100;

  private static final long MAX_DEFAULT_LIMIT = 1_000_000;
  private static final long ABSENT = -1;

  private long maxLength = ABSENT;
  private @Nullable EntryId minId;
  private boolean approximate;
  private long limit = ABSENT;
  private @Nullable References references;

  /** Reads arguments that must ask for a trim and nothing else. */
  static Trim parse(Arguments args, int first, NodeLimits nodes) {
    TrimOptions options = new TrimOptions();
    for (int index = first, next; index < args.count(); index = next) {
      next = options.read(args, index);
      if (next == index) {
        throw RespError.syntax();
      }
    }
    Trim trim = options.limit == 0 && !options.hasThreshold() ? null : options.toTrim(nodes);
    if (trim == null) {
      throw new RespError("ERR syntax error, XTRIM must be called with a trimming strategy");
    }
    return trim;
  }

  /** Reads one option, and returns the index after it, or the same index if it is none of these. */
  int read(Arguments args, int index) {
    boolean hasValue = index + 1 < args.count();
    if (hasValue && (args.is(index, "MAXLEN") || args.is(index, "MINID"))) {
      return readThreshold(args, index);
    }
    if (hasValue && args.is(index, "LIMIT")) {
      limit = notNegative(args, index + 1, "LIMIT");
      return index + 2;
    }
    if (references == null) {
      references = referencesAt(args, index);
      return references == null ? index : index + 1;
    }
    return index;
  }

  private int readThreshold(Arguments args, int index) {
    if (hasThreshold()) {
      throw new RespError(
          "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    int value = index + 1;
    if (value + 1 < args.count() && (args.is(value, "~") || args.is(value, "="))) {
      approximate = args.is(value++, "~");
    }
    if (args.is(index, "MAXLEN")) {
      maxLength = notNegative(args, value, "MAXLEN");
    } else {
      minId = Ids.exact(args, value);
    }
    return value + 1;
  }

  static @Nullable References referencesAt(Arguments args, int index) {
    if (args.is(index, "KEEPREF")) {
      return References.KEEP;
    }
    if (args.is(index, "DELREF")) {
      return References.DELETE;
    }
    return args.is(index, "ACKED") ? References.ONLY_IF_ACKED : null;
  }

  private static long notNegative(Arguments args, int index, String option) {
    long value = args.integer(index);
    if (value < 0) {
      throw new RespError("ERR The " + option + " argument must be >= 0.");
    }
    return value;
  }

  private boolean hasThreshold() {
    return maxLength != ABSENT || minId != null;
  }

  /** Returns the trim that the options ask for, if any. */
  @Nullable Trim toTrim(NodeLimits nodes) {
    if (limit > 0 && !hasThreshold()) {
      throw new RespError(
          "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
    }
    if (limit != ABSENT && !approximate) {
      throw new RespError("ERR syntax error, LIMIT cannot be used without the special ~ option");
    }
    if (!hasThreshold()) {
      return null;
    }
    long most = limit > 0 ? limit : Trim.NO_LIMIT;
    if (approximate && limit == ABSENT) {
      long perNode = (nodes.maxEntries() == 0 ? NodeLimits.DEFAULT : nodes).maxEntries();
      most = Math.min(perNode, MAX_DEFAULT_LIMIT / DEFAULT_LIMIT_NODES) * DEFAULT_LIMIT_NODES;
    }
    References chosen = references == null ? References.KEEP : references;
    return minId == null
        ? Trim.toLength(maxLength, approximate, most, chosen)
        : Trim.below(minId, approximate, most, chosen);
  }
}
