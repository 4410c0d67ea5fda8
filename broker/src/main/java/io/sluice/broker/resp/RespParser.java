package io.sluice.broker.resp;

/**
 * Cuts a connection's input into commands, split across reads anywhere. A command is an array of
 * bulk strings, or a line of words.
 *
 * <p>It remembers its place inside an unfinished command, so each byte is looked at once, and it
 * reserves nothing on the word of a length prefix. With nothing unfinished it keeps no buffer.
 */
final class RespParser {
  /** Each argument becomes objects, so their number is bounded in proportion to the bytes. */
  private static final int BYTES_PER_ARGUMENT = 32;

  private static final int MAX_LENGTH_DIGITS = 18;
  private static final long INCOMPLETE = Long.MIN_VALUE;
  private static final byte[] NOTHING = {};

  private final Arguments arguments = new Arguments();
  private final int maxCommandBytes;
  private final int maxArguments;
  private byte[] input = NOTHING;
  private boolean borrowed;
  private int end;
  private int commandStart;
  private int position;
  private int argumentsLeft;

  RespParser(int maxCommandBytes) {
    this.maxCommandBytes = maxCommandBytes;
    this.maxArguments = maxCommandBytes / BYTES_PER_ARGUMENT;
  }

  /**
   * Adds input, which ends the life of the arguments that {@link #next} last gave. It is read in
   * place if it can be, so the array must stay as it is until {@link #keepRest}.
   */
  void feed(byte[] bytes, int length) {
    if (bufferedBytes() == 0) {
      input = bytes;
      borrowed = true;
      commandStart = 0;
      position = 0;
      end = length;
      return;
    }
    if (borrowed || length > input.length - end) {
      // Leaving room in proportion to what is kept makes the copying linear.
      moveRestTo(new byte[bufferedBytes() + bufferedBytes() / 2 + length]);
    }
    System.arraycopy(bytes, 0, input, end, length);
    end += length;
  }

  /** Keeps what has not been given out yet, and lets go of the rest. */
  void keepRest() {
    if (argumentsLeft == 0) {
      arguments.release();
    } else {
      // The index is in use, but it still points at the buffer of the command before.
      arguments.locate(NOTHING, 0);
    }
    if (bufferedBytes() == 0) {
      moveRestTo(NOTHING);
    } else if (borrowed || bufferedBytes() < input.length / 4) {
      moveRestTo(new byte[bufferedBytes()]);
    }
  }

  /** Forgets all input. */
  void discard() {
    commandStart = end;
    position = end;
    argumentsLeft = 0;
    keepRest();
  }

  /** Returns how many bytes have been fed and not yet given out as commands. */
  int bufferedBytes() {
    return end - commandStart;
  }

  /** Returns the memory that it holds after {@link #keepRest}. */
  long memoryBytes() {
    return input.length + arguments.indexBytes();
  }

  /** Returns the command that {@link #next} found. */
  Arguments arguments() {
    return arguments;
  }

  /**
   * Moves to the next whole command, and tells whether there is one.
   *
   * @throws RespError if the input is not RESP, after which the connection is of no more use
   * @throws InlineCommand.HttpRequest likewise
   */
  boolean next() {
    while (argumentsLeft == 0) {
      if (bufferedBytes() == 0) {
        return false;
      }
      arguments.clear();
      if (!(input[commandStart] == '*' ? readArrayHeader() : readLine())) {
        return false;
      }
      if (argumentsLeft == 0) {
        commandStart = position;
        if (arguments.count() > 0) {
          return true;
        }
      }
    }
    for (; argumentsLeft > 0; argumentsLeft--) {
      if (!readArgument()) {
        return false;
      }
    }
    arguments.locate(input, commandStart);
    commandStart = position;
    return true;
  }

  private boolean readLine() {
    while (position < end && input[position] != '\n') {
      position++;
    }
    if (position - commandStart > InlineCommand.MAX_BYTES) {
      throw RespError.protocol("too big inline request");
    }
    if (position == end) {
      return false;
    }
    InlineCommand.split(input, commandStart, position++ - commandStart, arguments);
    return true;
  }

  private boolean readArrayHeader() {
    long count = readLength("invalid multibulk length");
    if (count > maxArguments) {
      throw RespError.protocol(
          "invalid multibulk length: a command may have at most " + maxArguments + " arguments");
    }
    argumentsLeft = (int) Math.max(0, count);
    return count != INCOMPLETE;
  }

  private boolean readArgument() {
    int headerStart = position;
    if (headerStart == end) {
      return false;
    }
    if (input[headerStart] != '$') {
      throw RespError.protocol("expected '$', got '" + (char) (input[headerStart] & 0xFF) + "'");
    }
    long length = readLength("invalid bulk length");
    if (length == INCOMPLETE) {
      return false;
    }
    if (length < 0) {
      throw RespError.protocol("invalid bulk length");
    }
    if (position - commandStart + length + 2 > maxCommandBytes) {
      throw RespError.protocol(
          "invalid bulk length: a command may take at most " + maxCommandBytes + " bytes");
    }
    int stop = position + (int) length;
    if (stop + 2 > end) {
      position = headerStart;
      return false;
    }
    if (input[stop] != '\r' || input[stop + 1] != '\n') {
      throw RespError.protocol("a bulk string is longer than its stated length");
    }
    arguments.add(position - commandStart, (int) length);
    position = stop + 2;
    return true;
  }

  /** Reads a line such as {@code $12}, and moves past it only if it is all there. */
  private long readLength(String problem) {
    byte[] bytes = input;
    int at = position + 1;
    boolean negative = at < end && bytes[at] == '-';
    int digitsStart = negative ? ++at : at;
    long value = 0;
    for (; at < end && bytes[at] != '\r'; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9 || at - digitsStart == MAX_LENGTH_DIGITS) {
        throw RespError.protocol(problem);
      }
      value = value * 10 + digit;
    }
    if (at + 2 > end) {
      return INCOMPLETE;
    }
    boolean padded = bytes[digitsStart] == '0' && at > position + 2;
    if (at == digitsStart || padded || bytes[at + 1] != '\n') {
      throw RespError.protocol(problem);
    }
    position = at + 2;
    return negative ? -value : value;
  }

  private void moveRestTo(byte[] target) {
    System.arraycopy(input, commandStart, target, 0, bufferedBytes());
    input = target;
    borrowed = false;
    end -= commandStart;
    position -= commandStart;
    commandStart = 0;
  }
}
