package io.sluice.broker.stream;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a group has delivered or set aside and that are not yet acked, in ID order. They
 * are kept by the {@link Tile}, so a {@link PendingRun} that is found here ends with its tile.
 */
public final class PendingList {
  /** What an entry takes once acks and nacks have left it alone in a slot, in a half-full page. */
  public static final int SPLIT_ENTRY_BYTES = 104;

  private final MemoryMeter memory;
  private final PendingNode.Tally tally = this::tally;
  private PendingNode root;
  private int generation;
  private long count;
  private long unownedCount;
  private long undeliveredCount;

  /**
   * No entry that is still in the stream was delivered before this. {@link IdleReads} raises it, so
   * that it does not step over the same deleted entries again and again.
   */
  long claimableSinceMs = Long.MAX_VALUE;

  /** Rises only when a change goes back in ID order, so that most entries can share a slot. */
  private int turn;

  private EntryId lastPut = EntryId.MAX;

  PendingList(MemoryMeter memory) {
    this.memory = memory;
    this.root = new PendingPage(memory, generation);
  }

  public long count() {
    return count;
  }

  /** Counts the entries that were set aside before any consumer had them. */
  public long undeliveredCount() {
    return undeliveredCount;
  }

  /** Counts the entries that no consumer has now. */
  public long unownedCount() {
    return unownedCount;
  }

  public @Nullable EntryId firstId() {
    PendingRun run = first(EntryId.MIN, PendingFilter.ALL);
    return run == null ? null : run.first();
  }

  public @Nullable EntryId lastId() {
    return count == 0 ? null : root.lastId();
  }

  /** Returns the entry's state, or null if it is not pending. */
  public @Nullable Delivery get(EntryId id) {
    PendingRun run = first(id, PendingFilter.ALL);
    return run != null && run.first().equals(id) ? run.delivery() : null;
  }

  /** Returns those of the IDs that are pending, with their states. */
  public List<PendingPart> partsOf(Tile ids) {
    return root.partsOf(ids);
  }

  /** Returns the first matching entries at or after the ID. */
  public @Nullable PendingRun first(EntryId from, PendingFilter filter) {
    return root.find(from, filter);
  }

  /** Returns the first matching entries after a run, which need no longer be pending itself. */
  public @Nullable PendingRun after(PendingRun run, PendingFilter filter) {
    EntryId next = run.last().next();
    return next == null ? null : first(next, filter);
  }

  /** Returns the first pending entries from one ID to another, inclusive. */
  public @Nullable PendingRun firstBetween(EntryId from, EntryId to) {
    PendingRun run = first(from, PendingFilter.ALL);
    return run == null || run.first().isAfter(to) ? null : run.upTo(to);
  }

  /**
   * Visits up to {@code limit} matching entries from one ID to another, inclusive, and returns how
   * many the visitor took. The visitor may change the entries that it has reached.
   */
  public long forEach(EntryId from, EntryId to, PendingFilter filter, long limit, Visitor visitor) {
    long taken = 0;
    for (PendingRun run = first(from, filter); run != null; run = after(run, filter)) {
      for (int i = 0; i < run.length(); i++) {
        EntryId id = run.first().plus(i);
        if (taken == limit || id.isAfter(to) || !visitor.visit(id, run.delivery())) {
          return taken;
        }
        taken++;
      }
    }
    return taken;
  }

  /** Visits each run that a consumer holds. The action may change or remove that run. */
  public void forEachRunOf(GroupConsumer owner, Consumer<PendingRun> action) {
    PendingFilter its = PendingFilter.ALL.heldBy(owner);
    for (PendingRun run = first(EntryId.MIN, its); run != null; run = after(run, its)) {
      action.accept(run);
    }
  }

  /**
   * Returns a time before which no entry is due. It may be too early, but never still in the past
   * after a search of the whole list, by due time alone, has found none.
   */
  public long earliestDueMs() {
    return root.earliestDueMs();
  }

  /** The same, for {@link PendingFilter#expiredBy}. */
  public long earliestExpiryMs() {
    return root.earliestExpiryMs();
  }

  DeliveryOrder inDeliveryOrder(EntryId lowest, long deliveredByMs) {
    return new DeliveryOrder(root, lowest, deliveredByMs);
  }

  boolean isShort() {
    return root instanceof PendingPage;
  }

  void forEachPart(Consumer<PendingPart> action) {
    root.forEachPart(action);
  }

  /** Returns the entries as they are now, at no cost, for any thread to read. */
  PendingNode snapshot() {
    generation++;
    return root;
  }

  /** Writes what decides the turn of the next delivery. */
  void writeOrderTo(ByteWriter out) {
    out.writeVarint(turn);
    lastPut.writeTo(out);
  }

  void readOrderFrom(ByteReader in) {
    turn = (int) in.readVarint();
    lastPut = EntryId.readFrom(in);
  }

  /** Puts the entries behind all others that have their delivery time. */
  void putLatest(PendingRun run) {
    turn += run.first().isAfter(lastPut) ? 0 : 1;
    put(run.with(run.delivery().inTurn(turn)));
    lastPut = run.last();
  }

  /** Makes the entries pending, in place of any state that they had. */
  void put(PendingRun run) {
    for (Tile ids : run.tiles()) {
      set(ids, run.delivery());
    }
  }

  /** Removes the pending entries from one ID to another, inclusive. */
  void remove(EntryId from, EntryId to) {
    for (PendingRun run = firstBetween(from, to); run != null; ) {
      set(run.tile(), null);
      run = run.last().equals(to) ? null : firstBetween(run.last(), to);
    }
  }

  /** Gives entries a state in place of any that they had. With none, they stop being pending. */
  void set(Tile ids, @Nullable Delivery state) {
    if (state != null) {
      claimableSinceMs = Math.min(claimableSinceMs, state.deliveredAtMs());
    }
    root = root.changeableIn(generation);
    PendingNode split = root.set(ids, state, tally);
    if (split != null) {
      root = new PendingBranch(memory, generation, List.of(root, split));
    }
    collapseRoot();
  }

  private void collapseRoot() {
    while (root instanceof PendingBranch branch) {
      PendingNode child = branch.onlyChild();
      if (child == null) {
        return;
      }
      branch.discard();
      root = child;
    }
  }

  private void tally(Delivery delivery, int change) {
    count += change;
    memory.reserve((long) change * SPLIT_ENTRY_BYTES);
    GroupConsumer owner = delivery.owner();
    if (owner == null) {
      unownedCount += change;
      undeliveredCount += delivery.isUndelivered() ? change : 0;
    } else {
      owner.pendingCount += change;
    }
  }

  /** Receives pending entries one by one. */
  @FunctionalInterface
  public interface Visitor {
    /** Takes one entry, or declines it and so ends the walk. */
    boolean visit(EntryId id, Delivery delivery);
  }
}
