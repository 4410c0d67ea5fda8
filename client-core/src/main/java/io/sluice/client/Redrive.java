package io.sluice.client;

import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Futures;
import io.sluice.client.internal.Rpc;
import io.sluice.v1.RedriveRequest;
import io.sluice.v1.RedriveResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/** Takes a redrive through its pages, one call at a time. */
final class Redrive {
  private static final Executor AFTER_A_PAUSE =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Runnable::run);

  private final CompletableFuture<RedriveResult> result = new CompletableFuture<>();
  private final Channel channel;
  private final RedriveRequest.Builder request;
  private final LongConsumer onProgress;
  private long redriven;
  private long skipped;
  private long progressNanos = System.nanoTime();

  private Redrive(Channel channel, RedriveRequest.Builder request, LongConsumer onProgress) {
    this.channel = channel;
    this.request = request;
    this.onProgress = onProgress;
  }

  static CompletableFuture<RedriveResult> start(
      Channel channel, RedriveRequest.Builder request, LongConsumer onProgress) {
    Redrive redrive = new Redrive(channel, request, onProgress);
    redrive.askForPage();
    return redrive.result;
  }

  private void askForPage() {
    if (!result.isDone()) {
      Futures.onDone(
          channel.call(Rpc.REDRIVE, request.build(), RedriveResponse::parseFrom),
          this::onPage,
          this::fail);
    }
  }

  private void onPage(RedriveResponse page) {
    redriven += page.getRedriven();
    skipped += page.getSkipped();
    onProgress.accept(redriven);
    if (page.getRedriven() + page.getSkipped() > 0) {
      progressNanos = System.nanoTime();
    }
    // With the end fixed, a message that fails again meanwhile is not met a second time.
    if (!request.hasEnd() && page.hasEnd()) {
      request.setEnd(page.getEnd());
    }
    if (!page.hasNext()) {
      result.complete(new RedriveResult(redriven, skipped));
      return;
    }
    request.setStart(page.getNext());
    if (!page.getGroupFull()) {
      askForPage();
    } else if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - progressNanos)
        < channel.deadlineMs()) {
      AFTER_A_PAUSE.execute(this::askForPage);
    } else {
      fail(
          new SluiceException(
              Reason.CONFLICT,
              ("The group holds as many redriven messages as it may, and has taken no more for %d ms."
                      + " Run its consumers, and redrive again.")
                  .formatted(channel.deadlineMs())));
    }
  }

  /** Once a page has moved something, a failure no longer means that nothing changed. */
  private void fail(Throwable cause) {
    result.completeExceptionally(
        redriven > 0 && cause instanceof SluiceException failure
            ? new SluiceException(
                failure.reason(),
                true,
                failure.getMessage() + " Dead letters redriven so far: " + redriven + ".",
                failure)
            : cause);
  }
}
