package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.PolicyClaims;
import io.sluice.broker.stream.ClaimTerms;
import io.sluice.broker.stream.Claims;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.Entry;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.EntryVisitor;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.PendingFilter;
import io.sluice.broker.user.Right;
import java.util.List;
import java.util.OptionalLong;

/** XCLAIM and XAUTOCLAIM. A full reply ends either early, and leaves the rest where it was. */
final class ClaimCommands {
  private static final long DEFAULT_SWEEP = 100;
  private static final long MAX_SWEEP = Long.MAX_VALUE / 16;

  /** Bounds the list of deleted IDs, which cannot decline one. The cursor leads to the rest. */
  private static final int MAX_SWEPT_AT_ONCE = 1 << 20;

  private ClaimCommands() {}

  static void addTo(CommandTable.Section table) {
    table
        .add("xclaim", -6, ClaimCommands::xclaim)
        .flags("write fast")
        .takes(
            "key group consumer min-idle-time id... [IDLE milliseconds] [TIME unix-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID id]",
            "RW update")
        .needs(Right.CONSUME)
        .does("Takes over the named pending entries.");
    table
        .add("xautoclaim", -6, ClaimCommands::xautoclaim)
        .flags("write fast")
        .takes("key group consumer min-idle-time start [COUNT count] [JUSTID]", "RW delete")
        .needs(Right.CONSUME)
        .does("Takes over pending entries that have been idle.");
  }

  private static void xclaim(Arguments args, Client client) {
    Group group = client.group(args);
    Name consumer = args.name(3);
    long minIdleMs = args.integer(4, "ERR Invalid min-idle-time argument for XCLAIM");
    List<EntryId> ids = Ids.leading(args, 5);
    long nowMs = client.nowMs();
    long deliveredAtMs = nowMs;
    long newCount = -1;
    boolean force = false;
    boolean justId = false;
    EntryId position = EntryId.MIN;
    for (int i = 5 + ids.size(); i < args.count(); i++) {
      if (args.is(i, "FORCE")) {
        force = true;
      } else if (args.is(i, "JUSTID")) {
        justId = true;
      } else if (args.isOption(i, "IDLE", 1)) {
        deliveredAtMs = nowMs - optionValue(args, i++);
      } else if (args.isOption(i, "TIME", 1)) {
        deliveredAtMs = optionValue(args, i++);
      } else if (args.isOption(i, "RETRYCOUNT", 1)) {
        newCount = optionValue(args, i++);
      } else if (args.isOption(i, "LASTID", 1)) {
        position = Ids.exact(args, ++i);
      } else {
        throw new RespError("ERR Unrecognized XCLAIM option '" + args.quote(i) + "'");
      }
    }
    ClaimTerms terms =
        new ClaimTerms(
            minIdleMs,
            deliveredAtMs < 0 || deliveredAtMs > nowMs ? nowMs : deliveredAtMs,
            Delivery.NEVER_DUE,
            !justId,
            newCount < 0 ? OptionalLong.empty() : OptionalLong.of(newCount),
            force);
    terms = PolicyClaims.ofRedisClient(group, consumer, terms, true, nowMs);
    if (terms.force()) {
      client.engine().budget().admitPending(ids.size());
    }
    client.prefetch().loadToChange(group.stream(), ids);
    ClaimedEntries claimed = ClaimedEntries.begin(group, consumer, justId, client);
    if (position.isAfter(group.position()) && !group.hasPolicy()) {
      group.moveTo(position, group.entriesRead());
    }
    Claims.claim(group, consumer, ids, terms, nowMs, claimed);
    claimed.end();
  }

  private static long optionValue(Arguments args, int option) {
    return args.integer(
        option + 1, "ERR Invalid " + args.keyword(option) + " option argument for XCLAIM");
  }

  private static void xautoclaim(Arguments args, Client client) {
    long minIdleMs = args.integer(4, "ERR Invalid min-idle-time argument for XAUTOCLAIM");
    EntryId from = Ids.rangeStart(args, 5);
    long count = DEFAULT_SWEEP;
    boolean justId = false;
    for (int i = 6; i < args.count(); i++) {
      if (args.isOption(i, "COUNT", 1)) {
        count = args.positive(++i, MAX_SWEEP, "ERR COUNT must be > 0");
      } else if (args.is(i, "JUSTID")) {
        justId = true;
      } else {
        throw RespError.syntax();
      }
    }
    Group group = client.group(args);
    Name consumer = args.name(3);
    long nowMs = client.nowMs();
    ClaimTerms terms =
        new ClaimTerms(minIdleMs, nowMs, Delivery.NEVER_DUE, !justId, OptionalLong.empty(), false);
    terms = PolicyClaims.ofRedisClient(group, consumer, terms, false, nowMs);
    int most = (int) Math.min(count, MAX_SWEPT_AT_ONCE);
    client.prefetch().autoClaim(group, from, PendingFilter.idleFor(minIdleMs, nowMs), most).load();
    RespWriter out = client.out();
    out.array(3);
    int cursorPlace = out.length();
    ClaimedEntries claimed = ClaimedEntries.begin(group, consumer, justId, client);
    Claims.Sweep sweep = Claims.autoClaim(group, consumer, from, most, terms, nowMs, claimed);
    claimed.end();
    out.insertId(cursorPlace, sweep.next() == null ? EntryId.MIN : sweep.next());
    out.array(sweep.deleted().size());
    sweep.deleted().forEach(out::id);
  }

  /** Writes the array of what a claim takes. */
  private static final class ClaimedEntries implements EntryVisitor {
    private final RespWriter out;
    private final boolean justId;
    private final int start;
    private long count;

    private ClaimedEntries(RespWriter out, boolean justId) {
      this.out = out;
      this.justId = justId;
      this.start = out.length();
    }

    /** Refuses a claim that there is no room for. */
    static ClaimedEntries begin(Group group, Name consumer, boolean justId, Client client) {
      client.out().requireRoom();
      client.engine().budget().admitRecovery(group, consumer);
      return new ClaimedEntries(client.out(), justId);
    }

    @Override
    public boolean visit(Entry entry, long deliveryCount) {
      if (!out.hasRoom()) {
        return false;
      }
      if (justId) {
        out.id(entry.ms(), entry.seq());
      } else {
        out.entry(entry);
      }
      count++;
      return true;
    }

    void end() {
      out.wrapInArray(start, count);
    }
  }
}
