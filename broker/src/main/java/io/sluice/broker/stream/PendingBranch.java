package io.sluice.broker.stream;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An inner node of the pending list. Its children are in ID order, and none is empty. */
final class PendingBranch extends PendingNode {
  private static final int MAX_CHILDREN = 32;
  private static final int OVERHEAD_BYTES = 96 + 4 * MAX_CHILDREN;

  private final List<PendingNode> children;

  PendingBranch(MemoryMeter memory, int generation, List<PendingNode> children) {
    super(memory, generation);
    this.children = new ArrayList<>(children);
    memory.add(OVERHEAD_BYTES);
    resummarise();
  }

  private PendingBranch(PendingBranch original, int generation) {
    super(original.memory, generation);
    this.children = new ArrayList<>(original.children);
  }

  @Override
  PendingNode copyInto(int newGeneration) {
    return new PendingBranch(this, newGeneration);
  }

  @Override
  void forEachPart(Consumer<PendingPart> action) {
    children.forEach(child -> child.forEachPart(action));
  }

  /** Returns the only child, which can take this node's place, or null if there are more. */
  @Nullable PendingNode onlyChild() {
    return children.size() == 1 ? children.get(0) : null;
  }

  @Override
  boolean isEmpty() {
    return children.isEmpty();
  }

  @Override
  boolean startsAfter(long ms, long seq) {
    return children.get(0).startsAfter(ms, seq);
  }

  @Override
  EntryId lowerBound() {
    return children.get(0).lowerBound();
  }

  @Override
  EntryId lastId() {
    return children.get(children.size() - 1).lastId();
  }

  @Override
  @Nullable PendingRun search(EntryId from, PendingFilter filter) {
    for (int i = childFor(from.ms(), from.seq()); i < children.size(); i++) {
      PendingRun found = children.get(i).find(from, filter);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  List<PendingPart> partsOf(Tile ids) {
    return children.get(childFor(ids.ms(), ids.base())).partsOf(ids);
  }

  @Override
  @Nullable PendingNode set(Tile ids, @Nullable Delivery state, Tally tally) {
    if (state != null) {
      cover(state);
    }
    int index = childFor(ids.ms(), ids.base());
    PendingNode split = changeable(index).set(ids, state, tally);
    if (split != null) {
      children.add(index + 1, split);
    } else if (children.get(index).isEmpty()) {
      children.remove(index).discard();
    }
    if (children.size() <= MAX_CHILDREN) {
      return null;
    }
    List<PendingNode> upperHalf = children.subList(MAX_CHILDREN / 2, children.size());
    PendingBranch upper = new PendingBranch(memory, generation, upperHalf);
    upperHalf.clear();
    return upper;
  }

  @Override
  void discard() {
    memory.add(-OVERHEAD_BYTES);
  }

  @Override
  void summariseContents() {
    for (PendingNode child : children) {
      cover(child);
    }
  }

  @Override
  void offerContents(DeliveryOrder order) {
    children.forEach(order::offer);
  }

  private PendingNode changeable(int index) {
    PendingNode child = children.get(index);
    if (child.generation != generation) {
      child = child.changeableIn(generation);
      children.set(index, child);
    }
    return child;
  }

  /** Returns the last child that starts at or before the ID, or else the first. */
  private int childFor(long ms, long seq) {
    int low = 0;
    int high = children.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (children.get(middle).startsAfter(ms, seq)) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }
}
