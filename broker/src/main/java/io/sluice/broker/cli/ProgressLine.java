package io.sluice.broker.cli;

import io.sluice.broker.storage.Progress;
import java.io.Console;
import java.util.Locale;

/** Shows on a terminal how far long work has come, in a line that it clears again. */
final class ProgressLine implements Progress, AutoCloseable {
  private static final long INTERVAL_NANOS = 250_000_000;
  private static final String CLEAR = "\r\033[K";

  private final boolean onTerminal = isTerminal();
  private long shownAtNanos = System.nanoTime();
  private boolean shown;

  /** From Java 22 to 24 there is a console even when the output is redirected. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    Console console = System.console();
    try {
      return console != null && (boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJava22) {
      return true;
    }
  }

  static String size(long bytes) {
    return bytes < 1 << 20
        ? (bytes + 1023) / 1024 + " KiB"
        : String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
  }

  @Override
  public synchronized void update(String activity, long doneBytes, long totalBytes) {
    if (onTerminal && System.nanoTime() - shownAtNanos >= INTERVAL_NANOS) {
      shownAtNanos = System.nanoTime();
      shown = true;
      System.err.print(CLEAR + activity + ": " + size(doneBytes) + " of " + size(totalBytes));
    }
  }

  @Override
  public synchronized void close() {
    if (shown) {
      System.err.print(CLEAR);
    }
  }
}
