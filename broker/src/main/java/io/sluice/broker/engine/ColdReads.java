package io.sluice.broker.engine;

import io.sluice.broker.stream.BlockBody;
import io.sluice.broker.stream.BlockUnavailable;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the loop from waiting for the disk. A step that needs a block which is not in memory is
 * abandoned before it has changed anything, and is run again once the block has been read.
 *
 * <p>A step that cannot be abandoned, or that has been too often, reads in place. That is slower
 * for everyone, and gives the same answer.
 */
public final class ColdReads {
  /** How often a step may be put off for blocks that it asked for in advance. */
  private static final int PATIENCE = 64;

  /** A block that it came upon is loaded alone, and may push out the others, so it counts more. */
  private static final int SURPRISE_COST = 16;

  /** Part of an operation. */
  @FunctionalInterface
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  private final Storage storage;
  private final EffectWriter effects;
  private @Nullable Waiter waiter;
  private boolean inStep;
  private boolean metDamage;
  private int frameBytesAtStart;

  ColdReads(Storage storage, EffectWriter effects) {
    this.storage = storage;
    this.effects = effects;
  }

  /** Makes what one client needs to have one step at a time put off. */
  public Waiter newWaiter(Runnable retry) {
    return new Waiter(retry);
  }

  /** Runs a step that cannot wait. */
  public <E extends Exception> void runInPlace(Step<E> step) throws E {
    run(null, step);
  }

  /** Tells whether the latest step was refused or cut short by a block that cannot be read. */
  public boolean hasMetDamage() {
    return metDamage;
  }

  /**
   * Storage calls this before it reads on the loop, and it throws if the step can wait instead.
   *
   * @param inAdvance whether the step asked for these, and so vouches that it can be run again
   */
  public void putOffIfPossible(Collection<BlockBody> bodies, boolean inAdvance) {
    if (waiter != null && waiter.patience > 0 && canAbandon(inAdvance)) {
      waiter.patience -= inAdvance ? 1 : SURPRISE_COST;
      throw new PutOff(bodies);
    }
    if (waiter != null && waiter.takesShortReplies && !canAbandon(inAdvance)) {
      throw new BlockUnavailable(null);
    }
  }

  /** Returns a refusal, unless the step has already changed something. */
  public RuntimeException unreadable(IOException cause, boolean inAdvance) {
    metDamage = true;
    if (canAbandon(inAdvance)) {
      return new BrokerException(ErrorCode.DATA_DAMAGED, String.valueOf(cause.getMessage()));
    }
    return inStep ? new BlockUnavailable(cause) : new UncheckedIOException(cause);
  }

  private boolean canAbandon(boolean inAdvance) {
    return inStep && (inAdvance || effects.frameBytes() == frameBytesAtStart);
  }

  private <E extends Exception> void run(@Nullable Waiter stepWaiter, Step<E> step) throws E {
    Waiter outerWaiter = waiter;
    boolean outerInStep = inStep;
    int outerFrameBytes = frameBytesAtStart;
    waiter = stepWaiter;
    inStep = true;
    metDamage = false;
    frameBytesAtStart = effects.frameBytes();
    try {
      step.run();
    } finally {
      waiter = outerWaiter;
      inStep = outerInStep;
      frameBytesAtStart = outerFrameBytes;
    }
  }

  /** One client's wait for blocks. */
  public final class Waiter {
    private final Runnable retry;
    private boolean takesShortReplies;
    private @Nullable Runnable cancelLoad;
    private int patience = PATIENCE;

    private Waiter(Runnable retry) {
      this.retry = retry;
    }

    /**
     * From now on its steps would rather end short, by {@link BlockUnavailable}, than read in
     * place.
     */
    public void takeShortReplies() {
      takesShortReplies = true;
    }

    /**
     * Runs a step inside an operation, and tells whether it came to its end. If not, the caller
     * drops what it has written of a reply, and its retry is run later, outside any operation.
     */
    public <E extends Exception> boolean attempt(Step<E> step) throws E {
      try {
        run(this, step);
        return true;
      } catch (PutOff putOff) {
        cancelLoad = storage.loadLater(putOff.bodies, this::loaded);
        return false;
      } finally {
        patience = isWaiting() ? patience : PATIENCE;
      }
    }

    public boolean isWaiting() {
      return cancelLoad != null;
    }

    public void cancel() {
      if (cancelLoad != null) {
        cancelLoad.run();
        cancelLoad = null;
        patience = PATIENCE;
      }
    }

    /** After a failure the step reads in place, which either works or tells it what is wrong. */
    private void loaded(boolean all) {
      cancelLoad = null;
      patience = all ? patience : 0;
      retry.run();
    }
  }

  private static final class PutOff extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final transient Collection<BlockBody> bodies;

    PutOff(Collection<BlockBody> bodies) {
      super(null, null, false, false);
      this.bodies = bodies;
    }
  }
}
