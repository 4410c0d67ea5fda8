package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;

/** An error reply. Where Redis defines the text it is Redis's, because clients match on it. */
final class RespError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String text;

  /** The text starts with the error's code, such as {@code ERR}. */
  RespError(String text) {
    super(text, null, false, false);
    this.text = text;
  }

  static RespError syntax() {
    return new RespError("ERR syntax error");
  }

  static RespError arity(String command) {
    return new RespError("ERR wrong number of arguments for '" + command + "' command");
  }

  static RespError noGroup(Name key, Name group, String where) {
    return new RespError(
        "NOGROUP No such key '%s' or consumer group '%s'%s".formatted(key, group, where));
  }

  String text() {
    return text;
  }
}
