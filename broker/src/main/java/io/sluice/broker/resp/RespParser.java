package io.sluice.broker.resp;

import io.sluice.broker.bytes.ByteWriter;

/**
 * Cuts a connection's input into commands: arrays of bulk strings, split across reads anywhere.
 *
 * <p>It remembers its place inside an unfinished command, so each byte is looked at once, and it
 * reserves nothing on the word of a length prefix.
 */
final class RespParser {
  static final int MAX_COMMAND_BYTES = 32 << 20;
  static final int MAX_ARGUMENTS = 1 << 20;

  private static final int KEPT_BYTES = 128 << 10;
  private static final int MAX_LENGTH_DIGITS = 18;
  private static final long INCOMPLETE = Long.MIN_VALUE;

  private final ByteWriter input = new ByteWriter(0);
  private final Arguments arguments = new Arguments();
  private int commandStart;
  private int position;
  private int argumentsLeft;

  /** Adds input. That ends the life of the arguments that {@link #next} last gave. */
  void feed(byte[] bytes, int offset, int length) {
    // Moving the rest down only once half is used keeps the copying linear.
    if (commandStart > 0 && commandStart >= bufferedBytes()) {
      dropConsumed();
    }
    input.writeBytes(bytes, offset, length);
  }

  /** Returns how many bytes have been fed and not yet given out as commands. */
  int bufferedBytes() {
    return input.length() - commandStart;
  }

  /** Returns the command that {@link #next} found. */
  Arguments arguments() {
    return arguments;
  }

  /**
   * Moves to the next whole command, and tells whether there is one.
   *
   * @throws RespError if the input is not RESP, after which the connection is of no more use
   */
  boolean next() {
    while (argumentsLeft == 0) {
      commandStart = position;
      long count = readLength('*', "invalid multibulk length");
      if (count == INCOMPLETE) {
        if (bufferedBytes() == 0) {
          dropConsumed();
        }
        return false;
      }
      if (count > MAX_ARGUMENTS) {
        throw protocolError("a command may have at most " + MAX_ARGUMENTS + " arguments");
      }
      arguments.clear();
      argumentsLeft = (int) Math.max(0, count);
    }
    for (; argumentsLeft > 0; argumentsLeft--) {
      if (!readArgument()) {
        return false;
      }
    }
    arguments.locate(input.array(), commandStart);
    commandStart = position;
    return true;
  }

  private boolean readArgument() {
    int headerStart = position;
    long length = readLength('$', "invalid bulk length");
    if (length == INCOMPLETE) {
      return false;
    }
    if (length < 0) {
      throw protocolError("invalid bulk length");
    }
    if (position - commandStart + length + 2 > MAX_COMMAND_BYTES) {
      throw protocolError("a command may take at most " + MAX_COMMAND_BYTES + " bytes");
    }
    int end = position + (int) length;
    if (end + 2 > input.length()) {
      position = headerStart;
      return false;
    }
    if (input.array()[end] != '\r' || input.array()[end + 1] != '\n') {
      throw protocolError("a bulk string is longer than its stated length");
    }
    arguments.add(position - commandStart, (int) length);
    position = end + 2;
    return true;
  }

  /** Reads a line such as {@code $12}, and moves past it only if it is all there. */
  private long readLength(char marker, String problem) {
    byte[] bytes = input.array();
    int end = input.length();
    int at = position;
    if (at == end) {
      return INCOMPLETE;
    }
    if (bytes[at] != marker) {
      throw protocolError("expected '" + marker + "', got '" + (char) (bytes[at] & 0xFF) + "'");
    }
    boolean negative = ++at < end && bytes[at] == '-';
    int digitsStart = negative ? ++at : at;
    long value = 0;
    for (; at < end && bytes[at] != '\r'; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9 || at - digitsStart == MAX_LENGTH_DIGITS) {
        throw protocolError(problem);
      }
      value = value * 10 + digit;
    }
    if (at + 2 > end) {
      return INCOMPLETE;
    }
    if (at == digitsStart || bytes[at + 1] != '\n') {
      throw protocolError(problem);
    }
    position = at + 2;
    return negative ? -value : value;
  }

  private void dropConsumed() {
    int rest = bufferedBytes();
    if (rest == 0) {
      input.reset(KEPT_BYTES);
      arguments.clear();
    } else {
      System.arraycopy(input.array(), commandStart, input.array(), 0, rest);
      input.truncate(rest);
    }
    position -= commandStart;
    commandStart = 0;
  }

  private static RespError protocolError(String problem) {
    return new RespError("ERR Protocol error: " + problem);
  }
}
