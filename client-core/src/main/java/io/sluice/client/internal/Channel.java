package io.sluice.client.internal;

import com.google.protobuf.Empty;
import com.google.protobuf.MessageLite;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.protocol.Payloads;
import io.vertx.core.Closeable;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A client's way to the broker, and the one thread that all of its I/O runs on. */
public final class Channel {
  private static final int MAX_OPEN_CALLS = 10_000;

  /** How long closing waits past the deadline, for work that ends at about that deadline. */
  private static final long CLOSE_GRACE_MS = 5_000;

  /** Reads a reply. */
  @FunctionalInterface
  public interface Decoder<T> {
    T decode(ByteBuffer reply) throws IOException;
  }

  /** A task that has yet to run. */
  @FunctionalInterface
  public interface Timer {
    /** A timer that was never set. */
    Timer NONE = () -> {};

    void cancel();
  }

  final Links links;

  private final long deadlineMs;
  private final VertxInternal vertx;
  private final boolean ownsVertx;
  private final ContextInternal context;
  private final Closeable vertxCloseHook = done -> shutDownThen(done::succeed);
  private final Set<UnaryCall<?>> calls = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> shutDown = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();

  public Channel(Endpoint endpoint, long deadlineMs, @Nullable Vertx shared) {
    this.deadlineMs = deadlineMs;
    this.ownsVertx = shared == null;
    this.vertx = (VertxInternal) (shared != null ? shared : privateVertx());
    // The caller's own context might be a worker's, or end with its verticle.
    this.context = vertx.createEventLoopContext();
    this.links = new Links(this, vertx, endpoint);
    if (!vertx.closeFuture().add(vertxCloseHook)) {
      throw new IllegalStateException("The Vert.x instance is closed.");
    }
  }

  private static Vertx privateVertx() {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }

  /** Tells whether this thread may wait. An event loop may not, whether it is ours or not. */
  public static boolean mayBlock() {
    return !Context.isOnEventLoopThread();
  }

  public long deadlineMs() {
    return deadlineMs;
  }

  /** Runs a task on the channel's thread. Returns false, and drops it, if that has ended. */
  public boolean execute(Runnable task) {
    try {
      context.runOnContext(ignored -> task.run());
      return true;
    } catch (RejectedExecutionException ended) {
      return false;
    }
  }

  /** Runs a task later. Call this, and cancel the result, on the channel's thread. */
  public Timer schedule(long delayMs, Runnable task) {
    var timer = context.timer(Math.max(1, delayMs), TimeUnit.MILLISECONDS);
    timer.onSuccess(ignored -> task.run());
    return timer::cancel;
  }

  public CompletableFuture<Void> ping() {
    return call(Rpc.HEALTH, Empty.getDefaultInstance());
  }

  /** Makes a call whose reply says nothing. */
  public CompletableFuture<Void> call(Rpc rpc, MessageLite request) {
    return call(rpc, request, reply -> reply).thenAccept(reply -> {});
  }

  public <T> CompletableFuture<T> call(Rpc rpc, MessageLite request, Decoder<T> decoder) {
    return call(rpc, request, decoder, deadlineMs);
  }

  /** Makes a call, from any thread. Cancelling the future cancels the call. */
  public <T> CompletableFuture<T> call(
      Rpc rpc, MessageLite request, Decoder<T> decoder, long callDeadlineMs) {
    return call(rpc, request.toByteArray(), decoder, callDeadlineMs);
  }

  <T> CompletableFuture<T> call(Rpc rpc, byte[] bytes, Decoder<T> decoder, long callDeadlineMs) {
    if (calls.size() >= MAX_OPEN_CALLS) {
      return CompletableFuture.failedFuture(
          new SluiceException(
              Reason.BUFFER_FULL,
              "The client has " + MAX_OPEN_CALLS + " calls under way. Wait for some to complete."));
    }
    UnaryCall<T> call =
        new UnaryCall<>(this, rpc, Payloads.wrap(bytes, 0, bytes.length), decoder, callDeadlineMs);
    calls.add(call);
    Futures.always(
        call.result,
        () -> {
          calls.remove(call);
          execute(call::cleanUp);
        });
    if (isShutDown() || !execute(call::start)) {
      call.failAsClosed();
    }
    return call.result;
  }

  public boolean isShutDown() {
    return shutDown.isDone();
  }

  /**
   * Runs the task on the channel's thread when the channel, or a shared Vert.x under it, closes. It
   * is the last chance to fail what is unfinished.
   */
  public void onShutDown(Runnable task) {
    Futures.always(shutDown, task);
  }

  /** Closes the channel once the client's last work is done, which the deadline bounds. */
  public CompletableFuture<Void> closeAfter(CompletableFuture<?> lastWork) {
    if (closing.compareAndSet(false, true)) {
      long patienceMs = deadlineMs + deadlineMs / 8 + CLOSE_GRACE_MS;
      Futures.always(
          lastWork.copy().orTimeout(patienceMs, TimeUnit.MILLISECONDS),
          () -> shutDownThen(this::releaseVertx));
    }
    return closed.copy();
  }

  /** Waits for a close to end, unless this thread may not block. */
  public static void await(CompletableFuture<Void> close) {
    if (mayBlock()) {
      close.join();
    }
  }

  private void shutDownThen(Runnable next) {
    Runnable step =
        () -> {
          if (shutDown.complete(null)) {
            List.copyOf(calls).forEach(UnaryCall::failAsClosed);
            links.close();
          }
          next.run();
        };
    if (isShutDown() || !execute(step)) {
      next.run();
    }
  }

  private void releaseVertx() {
    vertx.closeFuture().remove(vertxCloseHook);
    if (ownsVertx) {
      // Vert.x may never finish if a connection is failing just then. Its threads are daemons.
      Futures.always(
          vertx
              .close()
              .toCompletionStage()
              .toCompletableFuture()
              .orTimeout(CLOSE_GRACE_MS, TimeUnit.MILLISECONDS),
          () -> closed.complete(null));
    } else {
      closed.complete(null);
    }
  }
}
