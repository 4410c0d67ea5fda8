package io.sluice.consumer;

import io.sluice.client.SluiceException;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.ReconnectingStream;
import io.sluice.client.internal.Rpc;
import io.sluice.protocol.Payloads;
import io.sluice.v1.SubscribeRequest;
import io.sluice.v1.SubscribeResponse;
import java.io.IOException;
import java.lang.System.Logger;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs one subscription: passes batches from the {@code Subscribe} stream to the handler's thread,
 * and sends back acks, nacks, extensions and credit. Confined to the channel's thread.
 */
final class Dispatcher implements ReconnectingStream.Listener {
  private static final Logger LOG = System.getLogger(Subscription.class.getName());

  /** How soon a result is sent when the handler is still busy with the rest of its batch. */
  private static final long COLLECT_INTERVAL_MS = 10;

  /** After this a message is no longer extended, so that a hung handler cannot keep it for ever. */
  private static final long MAX_HOLD_NANOS = TimeUnit.HOURS.toNanos(1);

  /** Prefetched messages that have waited this long go back, for other consumers to take. */
  private static final long MAX_QUEUE_NANOS = TimeUnit.SECONDS.toNanos(3);

  final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
  final UnconfirmedReceipts unconfirmed = new UnconfirmedReceipts();
  final HandlerThread handlerThread;

  private final Channel channel;
  private final io.sluice.v1.Subscription open;
  private final Source source;
  private final PrefetchWindow window;
  private final ReconnectingStream stream;

  /** Those that the handler has not finished, or whose results are not yet collected. */
  private final ArrayDeque<DeliveredBatch> batches = new ArrayDeque<>();

  private Channel.Timer extendTimer = Channel.Timer.NONE;
  private Channel.Timer stopTimer = Channel.Timer.NONE;
  private boolean collectScheduled;
  private boolean stopping;
  private boolean ending;
  private @Nullable Throwable failure;
  private @Nullable SluiceException lastLoss;

  Dispatcher(
      Channel channel, io.sluice.v1.Subscription open, int maxPrefetch, MessageHandler handler) {
    this.channel = channel;
    this.open = open;
    this.source = new Source(open.getTopic(), open.getGroup());
    this.window = new PrefetchWindow(maxPrefetch);
    this.stream = new ReconnectingStream(channel, Rpc.SUBSCRIBE, this);
    this.handlerThread =
        new HandlerThread(
            handler,
            () -> channel.execute(this::collect),
            error -> channel.execute(() -> stop(error)));
  }

  void start() {
    if (channel.isShutDown()) {
      shutDown();
    } else {
      stream.start();
      extendHeld();
    }
  }

  @Override
  public void onOpen() {
    SubscribeRequest.Builder request = SubscribeRequest.newBuilder().setOpen(open);
    unconfirmed.moveInto(request);
    window.restart();
    if (wantsMessages()) {
      window.grant(request);
    }
    write(request.build());
  }

  @Override
  public void onReply(ByteBuffer reply) throws IOException {
    DecodedReply decoded = DecodedReply.decode(reply, source);
    SubscribeResponse response = SubscribeResponse.parseFrom(decoded.otherFields());
    lastLoss = null;
    if (!decoded.messages().isEmpty()) {
      accept(new DeliveredBatch(decoded.messages(), response.getChargedBytes()));
    }
    if (response.hasSettled()) {
      if (unconfirmed.confirmOldest().getResetCredit()) {
        collect();
      }
      endIfDrained();
    }
  }

  private void accept(DeliveredBatch batch) {
    if (wantsMessages()) {
      batches.addLast(batch);
      handlerThread.submit(batch);
      collectSoon();
    } else if (!ending) {
      // It was on its way when the credit was dropped, or the subscription was closed.
      ReceiptList unwanted = new ReceiptList();
      batch.recall(unwanted);
      release(unwanted);
    }
  }

  @Override
  public void onLost(SluiceException loss) {
    // The broker gives these to other consumers now, or to this one when it is back.
    recallAll();
    if (!Failures.isTemporary(loss)) {
      failure = failure == null ? loss : failure;
      end();
    } else if (lastLoss == null) {
      LOG.log(Logger.Level.WARNING, "A subscription is reconnecting. " + loss.getMessage());
    }
    lastLoss = loss;
  }

  @Override
  public boolean expectsReply() {
    return true;
  }

  private void collectSoon() {
    if (!collectScheduled && !batches.isEmpty()) {
      collectScheduled = true;
      channel.schedule(
          COLLECT_INTERVAL_MS,
          () -> {
            collectScheduled = false;
            collect();
          });
    }
  }

  private void collect() {
    if (stopped.isDone()) {
      return;
    }
    ReceiptList acks = new ReceiptList();
    ReceiptList nacks = new ReceiptList();
    boolean finished = true;
    while (finished && !batches.isEmpty()) {
      DeliveredBatch batch = batches.getFirst();
      finished = batch.isFinished();
      int handled = batch.collect(acks, nacks);
      if (finished) {
        batches.removeFirst();
      }
      // The window has started afresh since a recalled batch came.
      if (!batch.isRecalled()) {
        window.messagesHandled(handled);
        if (finished) {
          window.batchFinished(batch.chargedBytes, batch.nanosPerMessage());
        }
      }
    }
    giveBackIfHoarding();
    report(acks, nacks);
    collectSoon();
    endIfDrained();
  }

  /** After a recall, the running message comes first: it may be what the others were waiting on. */
  private boolean wantsMessages() {
    DeliveredBatch oldest = batches.peekFirst();
    return !stopping && !unconfirmed.hasCreditReset() && (oldest == null || !oldest.isRecalled());
  }

  /**
   * A handler that has slowed down holds more than it can do, while other consumers may be idle.
   */
  private void giveBackIfHoarding() {
    DeliveredBatch oldest = batches.peekFirst();
    if (oldest != null
        && System.nanoTime() - oldest.receivedAtNanos > MAX_QUEUE_NANOS
        && batches.getLast().hasUnstarted()) {
      release(recallAll());
    }
  }

  private ReceiptList recallAll() {
    ReceiptList unstarted = new ReceiptList();
    // Newest first, or the handler could skip from a recalled batch into a later one.
    batches.descendingIterator().forEachRemaining(batch -> batch.recall(unstarted));
    window.restart();
    return unstarted;
  }

  /** Gives messages back, and drops the credit that would bring them straight here again. */
  private void release(ReceiptList unstarted) {
    SubscribeRequest request =
        SubscribeRequest.newBuilder()
            .addNacks(
                io.sluice.v1.Nack.newBuilder()
                    .setKind(io.sluice.v1.NackKind.NACK_KIND_RELEASE)
                    .addAllReceipts(unstarted.receipts()))
            .setResetCredit(true)
            .build();
    if (unstarted.messages() > 0) {
      unconfirmed.add(request, 0);
    }
    write(request);
  }

  private void report(ReceiptList acks, ReceiptList nacks) {
    SubscribeRequest.Builder builder = SubscribeRequest.newBuilder().addAllAcks(acks.receipts());
    if (nacks.messages() > 0) {
      builder.addNacks(io.sluice.v1.Nack.newBuilder().addAllReceipts(nacks.receipts()));
    }
    if (wantsMessages()) {
      window.grant(builder);
    }
    SubscribeRequest request = builder.build();
    if (acks.messages() + nacks.messages() > 0) {
      unconfirmed.add(request, acks.messages());
    }
    write(request);
  }

  /** Keeps the running and the prefetched messages from passing their ack deadline. */
  private void extendHeld() {
    extendTimer = channel.schedule(open.getAckDeadlineMs() / 3, this::extendHeld);
    ReceiptList held = new ReceiptList();
    for (DeliveredBatch batch : batches) {
      if (System.nanoTime() - batch.receivedAtNanos < MAX_HOLD_NANOS) {
        batch.addUncollectedTo(held);
      }
    }
    if (held.messages() > 0 && stream.isOpen()) {
      SubscribeRequest request =
          SubscribeRequest.newBuilder().addAllExtensions(held.receipts()).build();
      unconfirmed.add(request, 0);
      write(request);
    }
  }

  private void write(SubscribeRequest request) {
    byte[] bytes = request.toByteArray();
    if (bytes.length > 0) {
      stream.write(Payloads.wrap(bytes, 0, bytes.length));
    }
  }

  /** Ends once the halted handler has returned and the broker has confirmed every result. */
  void stop(@Nullable Throwable cause) {
    failure = failure == null ? cause : failure;
    if (!stopping && !stopped.isDone()) {
      stopping = true;
      stopTimer = channel.schedule(channel.deadlineMs(), this::giveUp);
      endIfDrained();
    }
  }

  private void endIfDrained() {
    if (stopping && !ending && batches.isEmpty() && unconfirmed.isEmpty()) {
      ending = true;
      stream.finish(this::end);
    }
  }

  /** Ends at once, since the channel is about to go. */
  void shutDown() {
    if (failure == null && !stopping) {
      failure = Failures.closed(false);
    }
    end();
  }

  private void giveUp() {
    if (failure == null && !ending) {
      failure =
          batches.isEmpty()
              ? Failures.timedOut(channel.deadlineMs(), true, lastLoss)
              : new SluiceException(
                  SluiceException.Reason.DEADLINE_EXCEEDED,
                  "The handler was still running %d ms after the subscription was closed."
                      .formatted(channel.deadlineMs()));
    }
    end();
  }

  private void end() {
    stream.stop();
    extendTimer.cancel();
    stopTimer.cancel();
    handlerThread.end();
    if (failure == null) {
      stopped.complete(null);
    } else if (stopped.completeExceptionally(failure)) {
      // The broker's refusal says it all, and a handler's error needs its stack.
      Throwable stack = failure instanceof SluiceException ? null : failure;
      LOG.log(Logger.Level.ERROR, "A subscription has stopped: " + failure, stack);
    }
  }
}
