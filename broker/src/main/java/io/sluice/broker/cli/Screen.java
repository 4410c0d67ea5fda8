package io.sluice.broker.cli;

import java.util.List;

/**
 * The terminal's second screen, which is redrawn in place. Closing it, or a signal, brings back the
 * first.
 */
final class Screen implements AutoCloseable {
  // The second screen, no cursor, and long lines cut off rather than wrapped. Then the reverse.
  private static final String ENTER = "\033[?1049h\033[?25l\033[?7l";
  private static final String LEAVE = "\033[?7h\033[?25h\033[?1049l";

  private static final String HOME = "\033[H";
  private static final String CLEAR_LINE = "\033[2K";
  private static final String CLEAR_BELOW = "\033[J";

  private boolean closed;

  Screen() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "sluice-screen"));
    StandardOutput.print(ENTER);
  }

  static String bold(String line) {
    return "\033[1m" + line + "\033[m";
  }

  static String red(String line) {
    return "\033[31m" + line + "\033[m";
  }

  /** The lines must be fewer than the terminal's rows. */
  synchronized void draw(List<String> lines) {
    if (!closed) {
      StringBuilder frame = new StringBuilder(HOME);
      lines.forEach(line -> frame.append(CLEAR_LINE).append(line).append('\n'));
      StandardOutput.print(frame.append(CLEAR_BELOW).toString());
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      System.out.print(LEAVE);
      System.out.flush();
    }
  }
}
