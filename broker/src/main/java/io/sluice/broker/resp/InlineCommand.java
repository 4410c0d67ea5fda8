package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.broker.bytes.ByteWriter;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Splits a command that was typed on one line. Quotes and escapes are those of redis-cli. */
final class InlineCommand {
  static final int MAX_BYTES = 64 << 10;

  /** A web page can make a browser send a request here, with commands in its body. */
  private static final Pattern HTTP =
      Pattern.compile("(?is)\\S++ \\S++ HTTP/[0-9.]++\\s*+|(POST\\s|Host:).*+");

  /** As in Redis, a vertical tab or form feed is a space everywhere but inside a bare word. */
  private static final String SPACES = " \t\r\013\f";

  private static final String BARE_WORD_ENDS = " \t\r";
  private static final String ESCAPES = "nrtba";
  private static final String ESCAPED = "\n\r\t\b\007";

  /** The line was part of an HTTP request. Nothing from its connection may run. */
  static final class HttpRequest extends RuntimeException {
    private static final long serialVersionUID = 1;

    HttpRequest() {
      super(null, null, false, false);
    }
  }

  private final String line;
  private final ByteWriter words;
  private int at;

  private InlineCommand(String line) {
    this.line = line;
    this.words = new ByteWriter(line.length());
  }

  /** Fills the arguments from a line. A blank one leaves them empty. */
  static void split(byte[] bytes, int offset, int length, Arguments arguments) {
    InlineCommand command = new InlineCommand(new String(bytes, offset, length, ISO_8859_1));
    if (HTTP.matcher(command.line).matches()) {
      throw new HttpRequest();
    }
    while (command.skipSpaces()) {
      int start = command.words.length();
      command.readWord();
      arguments.add(start, command.words.length() - start);
    }
    arguments.locate(command.words.array(), 0);
  }

  private boolean skipSpaces() {
    while (at < line.length() && atEndOr(SPACES)) {
      at++;
    }
    return at < line.length();
  }

  private boolean atEndOr(String characters) {
    return at == line.length() || characters.indexOf(line.charAt(at)) >= 0;
  }

  private void readWord() {
    while (!atEndOr(BARE_WORD_ENDS)) {
      char c = line.charAt(at++);
      if (c == '"' || c == '\'') {
        readQuoted(c);
        return;
      }
      words.writeByte(c);
    }
  }

  private void readQuoted(char quote) {
    while (at < line.length() && line.charAt(at) != quote) {
      char c = line.charAt(at++);
      boolean escape =
          c == '\\' && at < line.length() && (quote == '"' || line.charAt(at) == quote);
      words.writeByte(escape ? readEscape() : c);
    }
    if (at++ == line.length() || !atEndOr(SPACES)) {
      throw RespError.protocol("unbalanced quotes in request");
    }
  }

  private int readEscape() {
    char c = line.charAt(at++);
    if (c == 'x' && isHexDigit(at) && isHexDigit(at + 1)) {
      at += 2;
      return HexFormat.fromHexDigits(line, at - 2, at);
    }
    int known = ESCAPES.indexOf(c);
    return known < 0 ? c : ESCAPED.charAt(known);
  }

  private boolean isHexDigit(int index) {
    return index < line.length() && HexFormat.isHexDigit(line.charAt(index));
  }
}
