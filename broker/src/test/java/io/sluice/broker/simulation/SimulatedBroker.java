package io.sluice.broker.simulation;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.engine.ColdReads;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.engine.Storage;
import io.sluice.broker.storage.DataDirectory;
import io.sluice.broker.storage.FileStorage;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.IntConsumer;

/** One life of a broker: the real engine and storage, on a simulated disk and scheduler. */
final class SimulatedBroker {
  /** A client's request. It runs inside an operation, and returns what to do with its reply. */
  @FunctionalInterface
  interface Request {
    /** The reply hears how many frames hold the state that it shows. */
    IntConsumer run(Engine engine);
  }

  final Scheduler scheduler;
  final Engine engine;
  final Set<ErrorCode> refusals = EnumSet.noneOf(ErrorCode.class);

  Throwable failure;
  int unanswered;

  /** How many frames the replies so far have shown. */
  int shownFrames;

  private final DataDirectory directory;
  private final FileStorage storage;
  private final FrameLog frames;
  private final boolean gated;
  private int writingBytes;

  /** Starts one, up to the end of recovery. */
  SimulatedBroker(Path dataDir, Setup setup, Scheduler scheduler, FrameLog frames, boolean gated)
      throws IOException {
    this.scheduler = scheduler;
    this.frames = frames;
    this.gated = gated;
    directory = DataDirectory.open(dataDir);
    storage =
        new FileStorage(directory, setup.storage(), setup.fsync(), scheduler, scheduler.newHost());
    Storage watched =
        (Storage)
            Proxy.newProxyInstance(
                Storage.class.getClassLoader(), new Class<?>[] {Storage.class}, this::forward);
    engine = new Engine(scheduler, watched, setup.memoryBytes(), cause -> failure = cause);
    engine.databases().setNodeLimits(setup.nodes());
    engine.recover();
  }

  void send(Request request) {
    unanswered++;
    new Call(request).attempt();
  }

  /** Tells whether every change has been handed to storage. */
  boolean hasNoOpenFrame() {
    return engine.unsyncedBytes() == writingBytes;
  }

  void close() throws IOException {
    storage.close();
    directory.close();
  }

  private Object forward(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("append")) {
      ByteReader frame = (ByteReader) arguments[0];
      Runnable onCommitted = (Runnable) arguments[1];
      frames.add(frame);
      writingBytes = frame.remaining();
      storage.append(
          frame,
          () -> {
            writingBytes = 0;
            onCommitted.run();
          });
      return null;
    }
    try {
      return method.invoke(storage, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** Does for a request what a port does. */
  private final class Call {
    private final Request request;
    private final ColdReads.Waiter waiter = engine.coldReads().newWaiter(this::attempt);
    private IntConsumer reply = shown -> {};

    Call(Request request) {
      this.request = request;
    }

    void attempt() {
      engine.run(
          () -> {
            try {
              if (!waiter.attempt(() -> reply = request.run(engine))) {
                return;
              }
            } catch (BrokerException refusal) {
              refusals.add(refusal.code());
            }
            int shown = frames.size() + (hasNoOpenFrame() ? 0 : 1);
            if (gated) {
              engine.whenDurable(() -> answer(shown));
            } else {
              answer(shown);
            }
          });
    }

    private void answer(int shown) {
      unanswered--;
      shownFrames = Math.max(shownFrames, shown);
      reply.accept(shown);
    }
  }
}
