package io.sluice.consumer;

/**
 * How a kind of handler takes its work.
 *
 * @param concurrency how many calls of the handler may be unfinished
 * @param threads how many threads call it
 * @param slots how many runs may be unfinished, which is more if they go on after the handler
 * @param batchMessages the most messages in one call
 * @param sequential whether one thread finishes each message before it starts the next. Keys then
 *     need no watching, and a run can be a whole reply.
 */
record Shape(int concurrency, int threads, int slots, int batchMessages, boolean sequential) {
  private static final int MAX_OPEN_COMMITS = 128;

  static Shape blocking(int concurrency) {
    return new Shape(concurrency, concurrency, concurrency, 1, concurrency == 1);
  }

  static Shape batches(int concurrency, int batchMessages) {
    return new Shape(concurrency, concurrency, concurrency, batchMessages, false);
  }

  static Shape async(int concurrency) {
    return new Shape(concurrency, 1, concurrency, 1, false);
  }

  static Shape committing(int concurrency) {
    return new Shape(concurrency, concurrency, concurrency + MAX_OPEN_COMMITS, 1, false);
  }
}
