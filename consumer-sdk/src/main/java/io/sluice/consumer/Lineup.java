package io.sluice.consumer;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the messages that a subscription holds, between the channel's thread and the handlers. The
 * former adds whole replies and collects whole batches of results; the latter take and finish runs.
 */
final class Lineup {
  /** So many results are worth a request of their own. Fewer wait for the next collection. */
  private static final int PROMPT_RESULTS = 1024;

  /**
   * What is held just now.
   *
   * @param parkedMessages those that wait behind their own key
   * @param paused whether a subscriber wants no more for now
   */
  record Load(
      int messages, long bytes, int parkedMessages, long parkedBytes, int runs, boolean paused) {}

  final Lease lease;

  private final Shape shape;
  private final Runnable onResults;
  private final Waiting waiting;
  private final Set<Run> runs = new LinkedHashSet<>();
  private Results results = new Results();
  private int heldMessages;
  private long heldBytes;
  private boolean announced;
  private boolean paused;
  private boolean halted;

  /** The callback asks for a {@link #collect}, and must not block. */
  Lineup(Shape shape, Lease lease, Runnable onResults) {
    this.shape = shape;
    this.lease = lease;
    this.onResults = onResults;
    this.waiting = new Waiting(shape, this::forget);
  }

  // The handlers' side.

  /** Waits for work. Returns null once there will be no more. */
  synchronized @Nullable Run take() {
    while (!halted) {
      Run run = tryTake();
      if (run != null) {
        runs.add(run);
        wake();
        return run;
      }
      try {
        wait();
      } catch (InterruptedException meantForAHandler) {
        // Only halting ends the wait.
      }
    }
    return null;
  }

  private @Nullable Run tryTake() {
    if (!mayHaveRun()) {
      return null;
    }
    long nowNanos = System.nanoTime();
    Run run = lease.covers(nowNanos) ? waiting.nextRun(nowNanos) : null;
    if (run == null && heldMessages == 0) {
      announce();
    }
    return run;
  }

  private boolean mayHaveRun() {
    return !paused && runs.size() < shape.slots() && waiting.mayHaveRun();
  }

  /** Rouses one thread if there may be work, which rouses the next in its turn. */
  synchronized void wake() {
    if (mayHaveRun()) {
      notify();
    }
  }

  /**
   * Ends a run, and acks or nacks what it was working on. Any thread but the one that will {@link
   * #take} next must then call {@link #wake}.
   */
  synchronized void finish(Run run, @Nullable Nack nack) {
    putBack(run);
    ack(run.collectSucceeded());
    if (nack == null) {
      ack(run.running());
    } else {
      run.running().forEach(this::forget);
      waiting.reject(run.running(), nack, results);
    }
    end(run);
  }

  /** The same, for a run whose messages the broker has acked already. */
  synchronized void finishCommitted(Run run) {
    run.messages().forEach(this::forget);
    results.committed += run.messages().size();
    end(run);
  }

  /** Nacks one message of a batch that has yet to reach the handler, and takes it out. */
  synchronized void withdraw(Run run, int index, Nack nack) {
    List<Message> batch = run.messages();
    List<Message> kept = new ArrayList<>(batch.subList(0, index));
    List<Message> withdrawn = new ArrayList<>(List.of(batch.get(index)));
    Key key = waiting.keyOf(batch.get(index));
    for (Message later : batch.subList(index + 1, batch.size())) {
      (key != null && key.equals(waiting.keyOf(later)) ? withdrawn : kept).add(later);
    }
    run.keep(kept);
    withdrawn.forEach(this::forget);
    waiting.reject(withdrawn, nack, results);
  }

  synchronized void setPaused(boolean pause) {
    paused = pause;
    wake();
    if (!pause && !waiting.mayHaveRun()) {
      announce();
    }
  }

  /** Starts no further message. Any thread may call this, and it takes effect at once. */
  synchronized void halt() {
    halted = true;
    cutSequence();
    notifyAll();
  }

  private void end(Run run) {
    runs.remove(run);
    waiting.lines.release(run);
    results.handled += run.started();
    results.handlerNanos += System.nanoTime() - run.startNanos;
    if (halted || results.handled >= Math.min(PROMPT_RESULTS, heldMessages - runs.size())) {
      announce();
    }
  }

  private void announce() {
    if (!announced) {
      announced = true;
      onResults.run();
    }
  }

  // The channel's side.

  synchronized void add(List<Message> messages, long wireBytes) {
    waiting.queue.addLast(messages);
    heldMessages += messages.size();
    heldBytes += wireBytes;
    wake();
  }

  synchronized Results collect() {
    collectSequence();
    Results collected = results;
    results = new Results();
    announced = false;
    return collected;
  }

  synchronized Load load() {
    KeyLines lines = waiting.lines;
    return new Load(
        heldMessages, heldBytes, lines.parkedMessages(), lines.parkedBytes(), runs.size(), paused);
  }

  /** Tells whether no handler is at work, and every result has been collected. */
  synchronized boolean isIdle() {
    return runs.isEmpty() && !announced && results.handled == 0;
  }

  /** Call this only while nothing is waiting. */
  synchronized void orderBy(Ordering ordering) {
    waiting.orderBy(ordering);
  }

  /** The broker has applied a nack, so what arrives from now on is a new delivery. */
  synchronized void confirm(Rejection rejection, long nowNanos) {
    waiting.barred.confirm(rejection, nowNanos);
  }

  /** Takes out every message that has not started. */
  synchronized ReceiptList recall() {
    cutSequence();
    return waiting.clear();
  }

  /** Returns the messages that handlers are working on, and adds the others to the receipts. */
  synchronized List<Message> listHeld(ReceiptList unstarted) {
    collectSequence();
    List<Message> running = new ArrayList<>();
    for (Run run : runs) {
      running.addAll(run.running());
      run.waiting().forEach(unstarted::add);
    }
    waiting.addLiveTo(unstarted);
    return running;
  }

  /** Nacks messages whose handlers are still at work, and keep their slots and keys. */
  synchronized void abandon(List<Message> running, Nack nack) {
    cutSequence();
    waiting.reject(running, nack, results);
  }

  /** Releases the messages that have been parked behind a slow key since before a time. */
  synchronized void releaseParkedSince(long nanos) {
    waiting.reject(waiting.lines.stalledSince(nanos), Nack.release(), results);
  }

  /** Tells whether a message has been waiting for a free handler since before a time. */
  synchronized boolean hasQueuedSince(long nanos) {
    Run sequence = sequence();
    Message oldest =
        sequence == null || sequence.waiting().isEmpty()
            ? waiting.queue.peek()
            : sequence.waiting().get(0);
    return oldest != null && oldest.arrival().nanos() - nanos < 0;
  }

  private @Nullable Run sequence() {
    return shape.sequential() && !runs.isEmpty() ? runs.iterator().next() : null;
  }

  private void collectSequence() {
    Run sequence = sequence();
    if (sequence != null) {
      ack(sequence.collectSucceeded());
    }
  }

  private void cutSequence() {
    Run sequence = sequence();
    if (sequence != null) {
      putBack(sequence);
    }
  }

  private void putBack(Run run) {
    if (shape.sequential()) {
      waiting.queue.addFirst(run.cut());
    }
  }

  private void ack(List<Message> messages) {
    ReceiptList acks = results.acks;
    for (int i = 0; i < messages.size(); i++) {
      Message message = messages.get(i);
      acks.add(message);
      forget(message);
    }
  }

  private void forget(Message message) {
    heldMessages--;
    heldBytes -= message.wireBytes();
  }
}
