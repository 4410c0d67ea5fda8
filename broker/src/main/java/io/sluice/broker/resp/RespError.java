package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;

/**
 * An error reply. Where Redis defines the text it is Redis's, because clients match on it. A
 * character of the text stands for one byte, so that it can quote any name exactly.
 */
final class RespError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String text;
  private final boolean overLimit;

  /** The text starts with the error's code, such as {@code ERR}. */
  RespError(String text) {
    this(text, false);
  }

  private RespError(String text, boolean overLimit) {
    super(text, null, false, false);
    this.text = text;
    this.overLimit = overLimit;
  }

  /** For a command that is right, and that Redis might have run. */
  static RespError overLimit(String text) {
    return new RespError(text, true);
  }

  static RespError of(BrokerException refusal) {
    if (refusal.code() == ErrorCode.MEMORY_FULL) {
      return overLimit("OOM command not allowed when used memory > 'maxmemory'.");
    }
    if (refusal.code() == ErrorCode.UNAUTHENTICATED) {
      return wrongPassword();
    }
    String code =
        switch (refusal.code()) {
          case DISK_FULL -> "DISKFULL ";
          case PERMISSION_DENIED -> "NOPERM ";
          default -> "ERR ";
        };
    return overLimit(code + quote(Name.of(String.valueOf(refusal.getMessage()))));
  }

  static RespError wrongPassword() {
    return new RespError("WRONGPASS invalid username-password pair or user is disabled.");
  }

  static RespError syntax() {
    return new RespError("ERR syntax error");
  }

  static RespError protocol(String problem) {
    return new RespError("ERR Protocol error: " + problem);
  }

  static RespError arity(String command) {
    return new RespError("ERR wrong number of arguments for '" + command + "' command");
  }

  /** For a subcommand that exists, but not with these arguments. */
  static RespError subcommandSyntax(Arguments args) {
    return new RespError(
        "ERR unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
            .formatted(args.quote(1, Arguments.BRIEF_QUOTE_BYTES), args.keyword(0)));
  }

  static RespError noKey() {
    return new RespError("ERR no such key");
  }

  static RespError noKeyOrGroup(Name key, Name group, String where) {
    return new RespError(
        "NOGROUP No such key '%s' or consumer group '%s'%s"
            .formatted(quote(key), quote(group), where));
  }

  static RespError noGroup(Name key, Name group) {
    return new RespError(
        "NOGROUP No such consumer group '%s' for key name '%s'"
            .formatted(quote(group), quote(key)));
  }

  /** As in Redis, a quotation ends at a zero byte. */
  static String quote(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, ISO_8859_1);
    int zero = text.indexOf('\0');
    return zero < 0 ? text : text.substring(0, zero);
  }

  private static String quote(Name name) {
    return quote(name.toByteArray(), 0, name.length());
  }

  boolean isOverLimit() {
    return overLimit;
  }

  String text() {
    return text;
  }
}
