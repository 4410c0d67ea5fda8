package io.sluice.consumer;

import static java.util.Objects.requireNonNull;

import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.internal.Failures;
import io.sluice.client.internal.Futures;
import java.lang.System.Logger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** The {@link Work} for each kind of handler. */
final class Works {
  private static final Duration COMMIT_RETRY_DELAY = Duration.ofSeconds(1);

  private Works() {}

  static <M> Work sequence(Reader<M> reader, MessageHandler<M> handler) {
    return (run, lineup) -> {
      for (Message message; (message = run.next(lineup.lease)) != null; ) {
        handler.handle(reader.read(message));
        HandlerThreads.clearInterrupt();
      }
      lineup.finish(run, null);
    };
  }

  static <M> Work single(Reader<M> reader, MessageHandler<M> handler) {
    return (run, lineup) -> {
      handler.handle(reader.read(only(run)));
      lineup.finish(run, null);
    };
  }

  static <M> Work batch(Reader<M> reader, MessageHandler<List<M>> handler) {
    return (run, lineup) -> {
      List<M> batch = new ArrayList<>(run.messages().size());
      while (batch.size() < run.messages().size()) {
        try {
          batch.add(reader.read(run.messages().get(batch.size())));
        } catch (Nack unreadable) {
          lineup.withdraw(run, batch.size(), unreadable);
        }
      }
      if (!batch.isEmpty()) {
        handler.handle(batch);
      }
      lineup.finish(run, null);
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the outcome.
  static <M> Work async(Reader<M> reader, AsyncHandler<M> handler) {
    return (run, lineup) -> {
      CompletionStage<?> stage = handler.handle(reader.read(only(run)));
      requireNonNull(stage, "The handler returned no stage.")
          .whenComplete(
              (value, thrown) -> {
                lineup.finish(run, thrown == null ? null : nackFor(thrown, only(run)));
                lineup.wake();
              });
    };
  }

  /** The run, and so its key, stays taken until the broker has answered the commit. */
  static <M> Work committing(Reader<M> reader, Transformer<M> transformer, Consumer consumer) {
    return (run, lineup) -> {
      var outputs = transformer.transform(reader.read(only(run)));
      Futures.onDone(
          consumer.ackAndPublish(only(run), requireNonNull(outputs, "The outputs are null.")),
          ids -> {
            lineup.finishCommitted(run);
            lineup.wake();
          },
          failure -> {
            lineup.finish(run, nackForCommit(failure, only(run)));
            lineup.wake();
          });
    };
  }

  /** Returns what a handler's exception asks for, and logs it unless it is a {@link Nack}. */
  static Nack nackFor(Throwable thrown, @Nullable Message first) {
    Throwable cause = thrown.getCause();
    boolean wrapped = thrown instanceof CompletionException || thrown instanceof ExecutionException;
    Throwable failure = wrapped && cause != null ? cause : thrown;
    if (failure instanceof Nack nack) {
      return nack;
    }
    Dispatcher.LOG.log(Logger.Level.WARNING, "The handler failed on " + first, failure);
    return Nack.retry(Nack.describe(failure));
  }

  /**
   * A release is safe whatever became of the commit, since it cannot touch a delivery that is over.
   */
  private static Nack nackForCommit(Throwable failure, Message input) {
    if (failure instanceof SluiceException refusal) {
      if (refusal.reason() == Reason.STALE_DELIVERY) {
        return Nack.release();
      }
      if (refusal.outcomeUnknown()
          || Failures.isTemporary(refusal)
          || refusal.reason() == Reason.BUFFER_FULL) {
        Dispatcher.LOG.log(
            Logger.Level.WARNING, "Cannot commit " + input + ". " + refusal.getMessage());
        return Nack.release().after(COMMIT_RETRY_DELAY);
      }
    }
    return nackFor(failure, input);
  }

  private static Message only(Run run) {
    return run.messages().get(0);
  }
}
