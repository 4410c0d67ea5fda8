package io.sluice.broker.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;

/** All that a new parser makes of some input. A character stands for one byte. */
record Parsed(List<List<String>> commands, String ending) {
  static final int MAX_COMMAND_BYTES = 32 << 20;
  static final int MAX_ARGUMENTS = 1 << 20;

  static final String COMPLETE = "complete";
  static final String UNFINISHED = "unfinished";
  static final String HTTP = "HTTP request";

  /** What a parser may hold beyond what its input accounts for. */
  static final int IDLE_BYTES = 512;

  /** A pace at which the next piece is fed with no call to the parser in between. */
  static final int UNTOUCHED = -1;

  static final int ALL = Integer.MAX_VALUE;

  static Parsed whole(String input) {
    return inPieces(input, () -> ALL, () -> ALL);
  }

  /**
   * Feeds the input as a connection does, and checks the parser's memory after each piece.
   *
   * @param pace the most commands to take after each piece
   */
  static Parsed inPieces(String input, IntSupplier pieceBytes, IntSupplier pace) {
    byte[] bytes = input.getBytes(ISO_8859_1);
    RespParser parser = new RespParser(MAX_COMMAND_BYTES);
    List<List<String>> commands = new ArrayList<>();
    try {
      for (int fed = 0; fed < bytes.length; ) {
        int length = Math.min(pieceBytes.getAsInt(), bytes.length - fed);
        // The spare bytes mislead a parser that looks past the length.
        byte[] lent = new byte[length + 2];
        Arrays.fill(lent, (byte) '\n');
        System.arraycopy(bytes, fed, lent, 0, length);
        parser.feed(lent, length);
        fed += length;
        int most = pace.getAsInt();
        if (most != UNTOUCHED) {
          take(parser, most, commands);
          parser.keepRest();
          Arrays.fill(lent, (byte) '#');
          checkMemory(parser, fed);
        }
      }
      take(parser, ALL, commands);
      return new Parsed(commands, parser.bufferedBytes() == 0 ? COMPLETE : UNFINISHED);
    } catch (RespError e) {
      return new Parsed(commands, e.text());
    } catch (InlineCommand.HttpRequest e) {
      return new Parsed(commands, HTTP);
    }
  }

  private static void take(RespParser parser, int most, List<List<String>> commands) {
    for (int taken = 0; taken < most && parser.next(); taken++) {
      Arguments args = parser.arguments();
      List<String> command = new ArrayList<>();
      for (int i = 0; i < args.count(); i++) {
        command.add(new String(args.bytes(), args.offset(i), args.length(i), ISO_8859_1));
      }
      commands.add(command);
    }
  }

  /** The buffer is at least a quarter full, and a word of two bytes takes up to 16 of index. */
  private static void checkMemory(RespParser parser, int fedBytes) {
    long rest = parser.bufferedBytes();
    long allowed = IDLE_BYTES + (rest == 0 ? 0 : 4 * (rest + 1) + 8L * fedBytes);
    long held = parser.memoryBytes() + parser.arguments().bytes().length;
    if (held > allowed) {
      throw new AssertionError(held + " bytes held for the last " + rest + " of " + fedBytes);
    }
  }
}
