package io.sluice.broker.cli;

import io.sluice.client.SluiceException;
import org.jspecify.annotations.Nullable;

/** How a command ended, for scripts. */
enum Exit {
  OK(0, "Success"),
  FAILED(1, "A failure with no code of its own"),
  USAGE(2, "A wrong command, option or setting"),
  NOT_FOUND(3, "No such topic, group, user or pending message"),
  REFUSED(4, "The login failed, or the user lacks a right"),
  UNREACHABLE(5, "The broker cannot be reached, or did not answer"),
  CONFLICT(6, "It exists already, or its state does not allow the change"),
  FULL(7, "The broker is out of memory or disk, or overloaded"),
  BAD_INPUT(8, "A line of the input cannot be published"),
  NOT_EQUAL(9, "An import is not verified, as when its source has moved on"),
  /** What a shell reports of a program that SIGPIPE ended. */
  OUTPUT_CLOSED(141, "The reader of the output has gone, as head does");

  final int code;
  final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  /** Judges a failure by the first refusal among its causes. */
  static Exit after(@Nullable Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SluiceException refusal) {
        return after(refusal.reason());
      }
    }
    return FAILED;
  }

  private static Exit after(SluiceException.Reason reason) {
    return switch (reason) {
      case INVALID_REQUEST -> USAGE;
      case TOPIC_NOT_FOUND, GROUP_NOT_FOUND, USER_NOT_FOUND -> NOT_FOUND;
      case UNAUTHENTICATED, PERMISSION_DENIED, TOO_MANY_LOGINS -> REFUSED;
      case UNAVAILABLE, DEADLINE_EXCEEDED -> UNREACHABLE;
      case TOPIC_EXISTS, GROUP_EXISTS, USER_EXISTS, CONFLICT -> CONFLICT;
      case MEMORY_FULL, DISK_FULL, OVERLOADED -> FULL;
      case MESSAGE_TOO_LARGE -> BAD_INPUT;
      default -> FAILED;
    };
  }
}
