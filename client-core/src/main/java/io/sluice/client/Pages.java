package io.sluice.client;

import com.google.protobuf.ByteString;
import io.sluice.client.internal.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Gathers a listing that comes in pages. */
final class Pages {
  record Page<T>(List<T> items, ByteString nextToken) {}

  private Pages() {}

  /** Asks for one page after another, by token, until the last. */
  static <T> CompletableFuture<List<T>> all(
      Function<ByteString, CompletableFuture<Page<T>>> pages) {
    CompletableFuture<List<T>> all = new CompletableFuture<>();
    collect(pages, ByteString.EMPTY, new ArrayList<>(), all);
    return all;
  }

  // Chaining the pages with thenCompose would nest one future per page.
  private static <T> void collect(
      Function<ByteString, CompletableFuture<Page<T>>> pages,
      ByteString token,
      List<T> items,
      CompletableFuture<List<T>> all) {
    Futures.onDone(
        pages.apply(token),
        page -> {
          items.addAll(page.items());
          if (page.nextToken().isEmpty()) {
            all.complete(List.copyOf(items));
          } else {
            collect(pages, page.nextToken(), items, all);
          }
        },
        all::completeExceptionally);
  }
}
