package io.sluice.broker.stream;

import org.jspecify.annotations.Nullable;

/**
 * A block cannot be had by an operation that has already changed something. Deliveries and trims
 * end before it, and the next one then waits for it or is refused.
 */
public final class BlockUnavailable extends RuntimeException {
  private static final long serialVersionUID = 1;

  /**
   * @param damage null if the block is only on disk
   */
  public BlockUnavailable(@Nullable Exception damage) {
    super("A block was needed in the middle of a change", damage, false, damage != null);
  }
}
