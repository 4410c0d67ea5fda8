package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds out what the standard streams are. Java can tell only whether input and output are both
 * terminals, so a shell is asked, once for each question and only when the answer is needed.
 */
final class Terminal {
  record Size(int rows, int columns) {}

  private static final Size USUAL_SIZE = new Size(24, 80);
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
  static Size size() {
    ProcessBuilder stty =
        new ProcessBuilder("sh", "-c", "stty size </dev/tty").redirectError(Redirect.DISCARD);
    try (InputStream answer = stty.start().getInputStream()) {
      Matcher size =
          Pattern.compile("([1-9]\\d{0,3}) ([1-9]\\d{0,3})\\s*")
              .matcher(new String(answer.readAllBytes(), US_ASCII));
      return size.matches()
          ? new Size(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
          : USUAL_SIZE;
    } catch (IOException noShell) {
      return USUAL_SIZE;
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
