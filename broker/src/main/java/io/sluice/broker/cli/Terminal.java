package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds out what the standard streams are. Java can tell only whether input and output are both
 * terminals, so a shell is asked, once for each question and only when the answer is needed.
 */
final class Terminal {
  private static final int USUAL_ROWS = 24;
  private static final Map<String, Boolean> ANSWERS = new ConcurrentHashMap<>();

  private Terminal() {}

  static boolean isInput() {
    return holds("[ -t 0 ]");
  }

  static boolean isOutput() {
    return holds("[ -t 1 ]");
  }

  static boolean canRedrawOutput() {
    return holds("[ -t 1 ] && [ \"${TERM:-dumb}\" != dumb ]");
  }

  static boolean canRedrawErrors() {
    return holds("[ -t 2 ] && [ \"${TERM:-dumb}\" != dumb ]");
  }

  static boolean outputIsFile() {
    return holds("[ -f /dev/stdout ]");
  }

  static boolean outputIsPipe() {
    return holds("[ -p /dev/stdout ]");
  }

  /** Returns the console if somebody is there to answer a question. */
  @SuppressWarnings("SystemConsoleNull")
  static Optional<Console> console() {
    // From Java 22 to 24 there is a console even when the streams are redirected.
    return Optional.ofNullable(System.console()).filter(console -> isInput() && isOutput());
  }

  /** Asks anew each time, since the window may have been resized. */
  static int rows() {
    ProcessBuilder stty =
        new ProcessBuilder("sh", "-c", "stty size </dev/tty").redirectError(Redirect.DISCARD);
    try (InputStream answer = stty.start().getInputStream()) {
      String rows = new String(answer.readAllBytes(), US_ASCII).replaceFirst("(?s) .*", "");
      return rows.matches("[1-9][0-9]{0,3}") ? Integer.parseInt(rows) : USUAL_ROWS;
    } catch (IOException noShell) {
      return USUAL_ROWS;
    }
  }

  private static boolean holds(String condition) {
    return ANSWERS.computeIfAbsent(condition, Terminal::ask);
  }

  private static boolean ask(String condition) {
    try {
      return new ProcessBuilder("sh", "-c", condition)
              .inheritIO()
              .start()
              .onExit()
              .join()
              .exitValue()
          == 0;
    } catch (IOException noShell) {
      return false;
    }
  }
}
