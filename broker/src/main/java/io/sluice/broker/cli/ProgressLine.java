package io.sluice.broker.cli;

import io.sluice.broker.storage.Progress;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Shows on a terminal how far long work has come, in a line that it clears again. */
final class ProgressLine implements Progress, AutoCloseable {
  private static final long INTERVAL_NANOS = 250_000_000;
  private static final String CLEAR = "\r\033[K";

  private final BooleanSupplier wanted;
  private long shownAtNanos = System.nanoTime();
  private boolean shown;
  private boolean closed;

  ProgressLine() {
    this(() -> true);
  }

  private ProgressLine(BooleanSupplier wanted) {
    this.wanted = wanted;
  }

  /** For work that prints as it goes. Unless that goes to a file, it may reach the same screen. */
  static ProgressLine besideOutput() {
    return new ProgressLine(Terminal::outputIsFile);
  }

  /** For work that reads standard input, which somebody may be typing. */
  static ProgressLine besideInput() {
    return new ProgressLine(() -> !Terminal.isInput());
  }

  static String size(long bytes) {
    return bytes < 1 << 20
        ? (bytes + 1023) / 1024 + " KiB"
        : String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }

  @Override
  public void update(String activity, long doneBytes, long totalBytes) {
    show(() -> activity + ": " + size(doneBytes) + " of " + size(totalBytes));
  }

  void count(String activity, long done) {
    show(() -> String.format(Locale.ROOT, "%s: %,d", activity, done));
  }

  /** The text is asked for only when it is due. */
  synchronized void show(Supplier<String> text) {
    if (!closed && System.nanoTime() - shownAtNanos >= INTERVAL_NANOS) {
      shownAtNanos = System.nanoTime();
      if (Terminal.canRedrawErrors() && wanted.getAsBoolean()) {
        shown = true;
        // The cursor goes back, so that a note in the meantime takes the line over.
        System.err.print(CLEAR + Printable.of(text.get()) + "\r");
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (shown) {
      System.err.print(CLEAR);
    }
  }
}
