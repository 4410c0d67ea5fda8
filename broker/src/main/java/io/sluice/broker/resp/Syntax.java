package io.sluice.broker.resp;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads a command's syntax into the tree that COMMAND DOCS gives, from which redis-cli makes hints.
 *
 * <p>A lower-case word is a value, and any other stands for itself. {@code [a]} is optional, {@code
 * <a|b>} is a choice, and {@code ...} repeats what it follows.
 */
final class Syntax {
  private static final Pattern PART = Pattern.compile("\\.\\.\\.|[\\[\\]<>|]|[^\\[\\]<>|. ]+");

  /** One argument. Its type is one of Redis's, and its token is empty if it has none. */
  record Part(
      String name,
      String type,
      String token,
      boolean optional,
      boolean multiple,
      List<Part> parts) {

    private Part with(String newToken, boolean nowOptional, boolean nowMultiple) {
      return new Part(name, type, newToken, nowOptional, nowMultiple, parts);
    }
  }

  private final ArrayDeque<String> rest = new ArrayDeque<>();

  private Syntax(String syntax) {
    PART.matcher(syntax).results().forEach(match -> rest.add(match.group()));
  }

  static List<Part> parse(String syntax) {
    return new Syntax(syntax).sequence();
  }

  private List<Part> sequence() {
    List<Part> parts = new ArrayList<>();
    while (!rest.isEmpty() && !"]>|".contains(rest.getFirst())) {
      String first = rest.removeFirst();
      Part part = first.equals("[") || first.equals("<") ? choice(first.equals("[")) : word(first);
      parts.add(skip("...") ? part.with(part.token, part.optional, true) : part);
    }
    return parts;
  }

  private Part choice(boolean optional) {
    List<Part> choices = new ArrayList<>();
    do {
      choices.add(join("block", sequence()));
    } while (skip("|"));
    rest.removeFirst();
    Part part = join("oneof", choices);
    return part.with(part.token, optional, part.multiple);
  }

  private Part word(String word) {
    if (isValue(word)) {
      return new Part(word, word.endsWith("key") ? "key" : "string", "", false, false, List.of());
    }
    if (!rest.isEmpty() && isValue(rest.getFirst())) {
      return word(rest.removeFirst()).with(word, false, false);
    }
    return new Part(word.toLowerCase(Locale.ROOT), "pure-token", word, false, false, List.of());
  }

  private static Part join(String type, List<Part> parts) {
    String name = parts.get(0).name + "-" + type;
    return parts.size() == 1 ? parts.get(0) : new Part(name, type, "", false, false, parts);
  }

  private boolean skip(String symbol) {
    return symbol.equals(rest.peekFirst()) && rest.remove(symbol);
  }

  private static boolean isValue(String word) {
    return Character.isLowerCase(word.charAt(0));
  }
}
