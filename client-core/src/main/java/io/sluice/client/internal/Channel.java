package io.sluice.client.internal;

import com.google.protobuf.Empty;
import com.google.protobuf.MessageLite;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.protocol.Payloads;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClientRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's way to the broker, and the one thread that all of its I/O runs on. */
public final class Channel {
  private static final int MAX_OPEN_CALLS = 10_000;
  private static final long PING_DEADLINE_MS = 10_000;

  /** How long closing waits past the deadline, for work that ends at that deadline. */
  private static final long CLOSE_GRACE_MS = 5_000;

  /** Reads a reply. */
  @FunctionalInterface
  public interface Decoder<T> {
    T decode(ByteBuffer reply) throws IOException;
  }

  /** A task that has yet to run. */
  @FunctionalInterface
  public interface Timer {
    void cancel();
  }

  private final List<SocketAddress> servers;
  private final long deadlineMs;
  private final Transport transport;
  private final Set<UnaryCall<?>> calls = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private volatile boolean refusingCalls;
  private int serverIndex;

  public Channel(ServerUrl url, long deadlineMs, @Nullable Vertx shared) {
    this.servers = url.servers();
    this.deadlineMs = deadlineMs;
    this.transport = new Transport(shared);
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
      transport.context.runOnContext(ignored -> task.run());
      return true;
    } catch (RejectedExecutionException ended) {
      return false;
    }
  }

  /** Runs a task later. Call this, and cancel the result, on the channel's thread. */
  public Timer schedule(long delayMs, Runnable task) {
    var timer = transport.context.timer(Math.max(1, delayMs), TimeUnit.MILLISECONDS);
    timer.onSuccess(ignored -> task.run());
    return timer::cancel;
  }

  public CompletableFuture<Void> ping() {
    long pingDeadlineMs = Math.min(deadlineMs, PING_DEADLINE_MS);
    return call(Rpc.HEALTH, Empty.getDefaultInstance(), reply -> reply, pingDeadlineMs)
        .thenAccept(reply -> {});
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
    if (calls.size() >= MAX_OPEN_CALLS) {
      return CompletableFuture.failedFuture(
          new SluiceException(
              Reason.BUFFER_FULL,
              "The client has " + MAX_OPEN_CALLS + " calls under way. Wait for some to complete."));
    }
    byte[] bytes = request.toByteArray();
    UnaryCall<T> call =
        new UnaryCall<>(this, rpc, Payloads.wrap(bytes, 0, bytes.length), decoder, callDeadlineMs);
    calls.add(call);
    Futures.always(
        call.result,
        () -> {
          calls.remove(call);
          execute(call::cleanUp);
        });
    if (refusingCalls || !execute(call::start)) {
      call.failAsClosed();
    }
    return call.result;
  }

  /**
   * Opens a call on the current server. If that cannot be reached, the next call tries the next.
   */
  void open(
      Rpc rpc,
      Consumer<GrpcClientRequest<Buffer, Buffer>> onOpen,
      Consumer<SluiceException> onUnreachable) {
    if (refusingCalls) {
      return;
    }
    int tried = serverIndex;
    SocketAddress server = servers.get(tried);
    transport
        .grpc
        .request(server)
        .onSuccess(call -> onOpen.accept(call.fullMethodName(rpc.fullName)))
        .onFailure(
            cause -> {
              if (serverIndex == tried) {
                serverIndex = (tried + 1) % servers.size();
              }
              String problem =
                  "Cannot reach the broker at %s (%s).".formatted(server, cause.getMessage());
              onUnreachable.accept(new SluiceException(Reason.UNAVAILABLE, false, problem, cause));
            });
  }

  int serverCount() {
    return servers.size();
  }

  /**
   * Closes the channel once the client's last work is done, which the deadline bounds. With {@code
   * await} it waits for that, unless this thread may not block.
   */
  public void closeAfter(CompletableFuture<?> lastWork, boolean await) {
    if (closing.compareAndSet(false, true)) {
      Futures.always(
          lastWork.copy().orTimeout(deadlineMs + CLOSE_GRACE_MS, TimeUnit.MILLISECONDS),
          this::close);
    }
    if (await && mayBlock()) {
      closed.join();
    }
  }

  private void close() {
    refusingCalls = true;
    execute(() -> List.copyOf(calls).forEach(UnaryCall::failAsClosed));
    Futures.always(
        transport.close().orTimeout(CLOSE_GRACE_MS, TimeUnit.MILLISECONDS),
        () -> closed.complete(null));
  }
}
