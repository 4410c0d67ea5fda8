package io.sluice.broker.resp;

import io.sluice.broker.testing.RespSocket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Draws what a client might send: arrays, inline commands, and what may come between them. */
final class RandomInput {
  /** Valid input, and the commands that it spells. */
  record Script(String input, List<List<String>> commands) {}

  private static final String AWKWARD_BYTES = "\r\n\t\b\007\013\f*$-019\0\u00ff \"'\\xna";
  private static final List<String> SPACES = List.of(" ", " ", "\t", "\r", "  ", " \013", " \f");
  private static final List<String> FILLERS =
      List.of("\n", "\r\n", " \t\r\n", "\f\n", "*0\r\n", "*-1\r\n", "*-27\r\n");
  private static final List<String> FAULTS =
      List.of(
          "*1048577\r\n",
          "*1\r\n$33554432\r\n",
          "*1\r\n$-1\r\n",
          "*01\r\n",
          "9999999999999999999",
          "\"a\"b\n",
          "\nGET / HTTP/1.1\r\n",
          "\nHost: a\r\n");

  private final Random random;

  RandomInput(Random random) {
    this.random = random;
  }

  Script valid() {
    StringBuilder input = new StringBuilder();
    List<List<String>> commands = new ArrayList<>();
    for (int left = 1 + random.nextInt(8); left > 0; left--) {
      if (oneIn(4)) {
        input.append(oneOf(FILLERS));
        continue;
      }
      String[] words = new String[1 + random.nextInt(oneIn(30) ? 80 : 5)];
      for (int i = 0; i < words.length; i++) {
        words[i] = awkwardBytes(random.nextInt(oneIn(5) ? 14 : 4));
      }
      commands.add(List.of(words));
      input.append(oneIn(2) ? RespSocket.encode(words) : line(words));
    }
    return new Script(input.toString(), commands);
  }

  /** Returns valid input after a few edits, which mostly make it invalid. */
  String damaged() {
    StringBuilder input = new StringBuilder(valid().input());
    do {
      int at = random.nextInt(input.length() + 1);
      switch (random.nextInt(4)) {
        case 0 -> input.insert(at, oneOf(FAULTS));
        case 1 -> input.insert(at, awkwardBytes(1));
        case 2 -> input.replace(at, at + 1, awkwardBytes(1));
        default -> input.delete(at, at + 1 + random.nextInt(4));
      }
    } while (oneIn(2));
    return input.toString();
  }

  private String line(String[] words) {
    StringBuilder line = new StringBuilder(oneIn(4) ? oneOf(SPACES) : "");
    for (int i = 0; i < words.length; i++) {
      line.append(i == 0 ? "" : oneOf(SPACES)).append(spell(words[i]));
    }
    return line + oneOf(List.of("\r\n", "\n", " \r\n"));
  }

  /** Spells a word as a bare start and a quoted rest, either of which may be missing. */
  private String spell(String word) {
    int bare = 0;
    while (bare < word.length() && mayBeBare(word.charAt(bare), bare == 0) && !oneIn(8)) {
      bare++;
    }
    String rest = word.substring(bare);
    if (bare > 0 && rest.isEmpty()) {
      return word;
    }
    boolean single = oneIn(2) && !rest.contains("\n") && !rest.endsWith("\\");
    return word.substring(0, bare)
        + (single ? "'" + rest.replace("'", "\\'") + "'" : doubleQuoted(rest));
  }

  private static boolean mayBeBare(char c, boolean first) {
    return " \t\r\n\"'".indexOf(c) < 0 && !(first && "*\013\f".indexOf(c) >= 0);
  }

  private String doubleQuoted(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      HexFormat hex = oneIn(2) ? HexFormat.of() : HexFormat.of().withUpperCase();
      quoted.append(oneIn(5) ? "\\x" + hex.toHexDigits((byte) c) : escaped(c));
    }
    return quoted.append('"').toString();
  }

  private String escaped(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '"', '\\' -> "\\" + c;
      case '\r' -> oneIn(2) ? "\\r" : "\r";
      case '\t' -> oneIn(2) ? "\\t" : "\t";
      case '\b' -> oneIn(2) ? "\\b" : "\b";
      case '\007' -> oneIn(2) ? "\\a" : "\007";
      case 'x', 'n', 'a' -> String.valueOf(c);
      default -> (oneIn(6) ? "\\" : "") + c;
    };
  }

  private String awkwardBytes(int count) {
    StringBuilder bytes = new StringBuilder();
    while (bytes.length() < count) {
      bytes.append(AWKWARD_BYTES.charAt(random.nextInt(AWKWARD_BYTES.length())));
    }
    return bytes.toString();
  }

  private boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  private String oneOf(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
