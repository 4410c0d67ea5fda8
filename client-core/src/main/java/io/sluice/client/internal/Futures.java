package io.sluice.client.internal;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Callbacks on a future, where nothing follows from them. */
public final class Futures {
  private Futures() {}

  /** Runs one of the callbacks when the future is done. Neither may throw. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public static <T> void onDone(
      CompletableFuture<T> future, Consumer<T> onSuccess, Consumer<Throwable> onFailure) {
    future.whenComplete(
        (value, failure) -> {
          if (failure == null) {
            onSuccess.accept(value);
          } else {
            onFailure.accept(failure);
          }
        });
  }

  /** Runs the action when the future is done, either way. */
  public static void always(CompletableFuture<?> future, Runnable action) {
    onDone(future, value -> action.run(), failure -> action.run());
  }
}
