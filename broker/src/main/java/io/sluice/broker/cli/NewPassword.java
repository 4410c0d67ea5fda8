package io.sluice.broker.cli;

import io.sluice.client.UserChange;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The ways to give a user a password. None is an argument, which others could see. */
final class NewPassword {
  private static final int RANDOM_BYTES = 16;

  @Option(
      names = "--new-password-file",
      paramLabel = "FILE",
      description = "Reads the user's password from a file, or with - from standard input.")
  @Nullable Path file;

  @Option(names = "--ask-password", description = "Asks for the password, and does not show it.")
  boolean ask;

  @Option(
      names = "--generate-password",
      description = "Makes up a password, and prints it this once.")
  boolean generate;

  @Option(names = "--no-password", description = "The user logs in by client certificate alone.")
  boolean none;

  private @Nullable String generated;

  boolean anyGiven() {
    return given() > 0;
  }

  /** Returns the password that {@link #addTo} made up, if it did. */
  @Nullable String generated() {
    return generated;
  }

  /** With {@code required}, it asks for a password if no option says otherwise. */
  UserChange addTo(UserChange change, String user, boolean required) {
    if (given() > 1) {
      throw new IllegalArgumentException(
          "Give only one of --new-password-file, --ask-password, --generate-password and --no-password.");
    }
    if (none) {
      return change.withNoPassword();
    }
    if (generate) {
      byte[] random = new byte[RANDOM_BYTES];
      new SecureRandom().nextBytes(random);
      // Hex needs no quoting in a URL or a shell.
      generated = HexFormat.of().formatHex(random);
      return change.withPassword(generated);
    }
    if (file != null) {
      return change.withPassword(read(file, user));
    }
    return ask || required ? change.withPassword(askFor(user)) : change;
  }

  private long given() {
    return Stream.of(file != null, ask, generate, none).filter(given -> given).count();
  }

  private static String read(Path file, String user) {
    if (!file.toString().equals("-")) {
      return PasswordFile.read(file);
    }
    if (Terminal.isInput()) {
      return askFor(user);
    }
    try {
      return PasswordFile.read(System.in, "Standard input");
    } catch (IOException e) {
      throw Failure.to("read the password from standard input", e);
    }
  }

  private static String askFor(String user) {
    Console console =
        Terminal.console()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "There is no terminal to ask for the user's password at. Give --new-password-file FILE, --generate-password or --no-password."));
    char[] typed = console.readPassword("New password for %s: ", Printable.of(user));
    if (typed == null || !Arrays.equals(typed, console.readPassword("The same again: "))) {
      throw new IllegalArgumentException(
          "The password was not typed the same way twice. Nothing has changed.");
    }
    String password = new String(typed);
    if (password.contains("\uFFFD")) {
      throw new IllegalArgumentException(
          "The password is not text in this locale. Set LC_ALL=C.UTF-8.");
    }
    return password;
  }
}
