package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drops a stream's oldest entries, as XTRIM does: while it is longer than {@code maxLength}, and
 * only those below {@code minId}.
 *
 * @param minId null puts no bound on the IDs
 * @param approximate stops at the first node that cannot go whole. As in Redis this holds for
 *     {@link References#KEEP} alone, since the other modes look at each entry anyway
 * @param limit the most entries to drop, which bounds one call's work except for the pending
 *     entries that it steps over. An approximate trim stops before the node that might exceed it
 */
public record Trim(
    long maxLength,
    @Nullable EntryId minId,
    boolean approximate,
    long limit,
    References references) {

  public static final long NO_LIMIT = Long.MAX_VALUE;

  public static Trim toLength(
      long maxLength, boolean approximate, long limit, References references) {
    return new Trim(maxLength, null, approximate, limit, references);
  }

  public static Trim below(EntryId minId, boolean approximate, long limit, References references) {
    return new Trim(0, minId, approximate, limit, references);
  }

  /** Trims the stream, and returns how many entries went. */
  public long apply(Stream stream) {
    Plan plan = new Plan(stream);
    NodeList nodes = stream.nodes();
    int index = 0;
    while (index < nodes.count() && plan.extendOver(nodes.get(index))) {
      index++;
    }
    plan.closeStretch();
    for (Stretch stretch : plan.stretches) {
      stream.remove(stretch.from(), stretch.to());
    }
    return plan.dropped;
  }

  private record Stretch(EntryId from, EntryId to) {}

  /** The stretches of entries that will go: one, unless unacked entries stay between them. */
  private final class Plan {
    final List<Stretch> stretches = new ArrayList<>();
    long dropped;
    private final Stream stream;
    private final long wanted;
    private final EntryId reachedByAll;
    private @Nullable EntryId from;
    private EntryId to = EntryId.MIN;
    private EntryId pendingThrough = EntryId.MIN;

    Plan(Stream stream) {
      this.stream = stream;
      this.wanted = Math.min(stream.length() - maxLength, limit);
      this.reachedByAll =
          references != References.ONLY_IF_ACKED
              ? EntryId.MAX
              : stream.groups().values().stream()
                  .map(Group::position)
                  .min(EntryId::compareTo)
                  .orElse(EntryId.MAX);
    }

    /** Adds what can go of this node, and tells whether to look at the next. */
    boolean extendOver(Node node) {
      if (dropped >= wanted || (approximate && node.live > limit - dropped)) {
        return false;
      }
      if (references == References.KEEP) {
        if (node.live <= wanted - dropped && isOldEnough(node.lastId())) {
          add(node.firstId(), node.lastId(), node.live);
          return true;
        }
        if (approximate) {
          return false;
        }
      }
      if (!node.lastId().isAfter(pendingThrough)) {
        return true;
      }
      for (NodeScanner scanner = new NodeScanner(node); scanner.nextLive(); ) {
        EntryId id = scanner.id();
        if (dropped >= wanted || !isOldEnough(id) || id.isAfter(reachedByAll)) {
          return false;
        }
        if (references == References.ONLY_IF_ACKED && isPending(id)) {
          closeStretch();
          continue;
        }
        if (references == References.DELETE) {
          stream.releaseEverywhere(id);
        }
        add(id, id, 1);
      }
      return true;
    }

    /** Remembers the end of the run that holds the ID, so that the rest of it costs no search. */
    private boolean isPending(EntryId id) {
      for (Group group : stream.groups().values()) {
        if (!id.isAfter(pendingThrough)) {
          break;
        }
        PendingRun run = group.pending().first(id, PendingFilter.ALL);
        if (run != null && run.first().equals(id)) {
          pendingThrough = run.last();
        }
      }
      return !id.isAfter(pendingThrough);
    }

    private boolean isOldEnough(EntryId id) {
      return minId == null || minId.isAfter(id);
    }

    private void add(EntryId first, EntryId last, int count) {
      if (from == null) {
        from = first;
      }
      to = last;
      dropped += count;
    }

    void closeStretch() {
      if (from != null) {
        stretches.add(new Stretch(from, to));
        from = null;
      }
    }
  }
}
