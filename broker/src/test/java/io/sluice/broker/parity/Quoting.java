package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes bytes, held one to a character, as printable text, and reads such text back. */
final class Quoting {
  private static final Pattern BARE_WORD = Pattern.compile("[!#-\\[\\]-~]+");
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|\\S+");
  private static final Pattern ESCAPE = Pattern.compile("\\\\x(\\p{XDigit}{2})");

  private Quoting() {}

  static String escape(String bytes) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < bytes.length(); i++) {
      char c = bytes.charAt(i);
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        text.append("\\x%02x".formatted((int) c));
      } else {
        text.append(c);
      }
    }
    return text.toString();
  }

  static String quote(String bytes) {
    return '"' + escape(bytes) + '"';
  }

  static String join(List<String> words) {
    return String.join(
        " ",
        words.stream()
            .map(word -> BARE_WORD.matcher(word).matches() ? word : quote(word))
            .toList());
  }

  static List<String> split(String line) {
    List<String> words = new ArrayList<>();
    for (Matcher word = WORD.matcher(line); word.find(); ) {
      words.add(word.group(1) == null ? word.group() : unescape(word.group(1)));
    }
    return words;
  }

  static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            hex ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex.group(1), 16))));
  }
}
