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
  void forEachRun(Consumer<PendingRun> action) {
    children.forEach(child -> child.forEachRun(action));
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
  boolean startsAfter(EntryId id) {
    return children.get(0).startsAfter(id);
  }

  @Override
  EntryId firstId() {
    return children.get(0).firstId();
  }

  @Override
  EntryId lastId() {
    return children.get(children.size() - 1).lastId();
  }

  @Override
  @Nullable PendingRun search(EntryId from, PendingFilter filter) {
    for (int i = childFor(from); i < children.size(); i++) {
      PendingRun found = children.get(i).find(from, filter);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  @Override
  @Nullable PendingNode insert(PendingRun run) {
    cover(run.delivery());
    int index = childFor(run.first());
    PendingNode split = changeable(index).insert(run);
    if (split != null) {
      children.add(index + 1, split);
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
  @Nullable PendingRun cut(PendingRun part) {
    int index = childFor(part.first());
    PendingRun rest = changeable(index).cut(part);
    if (children.get(index).isEmpty()) {
      children.remove(index).discard();
    }
    return rest;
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
  private int childFor(EntryId id) {
    int low = 0;
    int high = children.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (children.get(middle).startsAfter(id)) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }
}
