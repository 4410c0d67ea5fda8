package io.sluice.broker.parity;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Damages a command in the ways that a careless client might. */
final class Mutations {
  private static final List<String> GARBAGE =
      List.of("", " ", "x", "\0", "\377\376", "a\r\nb", "%s%n", "x".repeat(150));
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "1",
          "2",
          "-1",
          "-2",
          "-0",
          "+1",
          "01",
          " 1",
          "1 ",
          "1.5",
          "1e3",
          "0x10",
          "2147483647",
          "2147483648",
          "4294967296",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          Ids.MAX_PART,
          "18446744073709551616");
  private static final List<String> IDS =
      List.of(
          "-",
          "+",
          "$",
          ">",
          "*",
          "(",
          "(-",
          "(+",
          "0-0",
          "0-1",
          "0-*",
          "*-1",
          "*-*",
          "1-",
          "-1-1",
          "1--1",
          "1-2-3",
          "1-x",
          "1-18446744073709551616",
          Ids.MAX,
          Ids.MAX_PART + "-*");
  private static final List<String> KEYWORDS =
      List.of(
          "~",
          "=",
          "COUNT",
          "BLOCK",
          "STREAMS",
          "GROUP",
          "NOACK",
          "CLAIM",
          "MAXLEN",
          "MINID",
          "LIMIT",
          "NOMKSTREAM",
          "KEEPREF",
          "DELREF",
          "ACKED",
          "IDS",
          "IDMP",
          "IDMPAUTO",
          "IDLE",
          "TIME",
          "FORCE",
          "JUSTID",
          "RETRYCOUNT",
          "LASTID",
          "MKSTREAM",
          "ENTRIESREAD",
          "FULL",
          "REPLACE",
          "DB",
          "NX",
          "GT");
  private static final List<String> PREFIXES = List.of("0", "+", "-", " ", "(");

  /** No NUL: Redis stops reading a keyword there, and matches a subcommand then only by chance. */
  private static final List<String> SUFFIXES = List.of(" ", "x", "-", "-0", "-*");

  private final Random random;

  Mutations(Random random) {
    this.random = random;
  }

  /** The first {@code fixed} words change at most their case, so that no other command is run. */
  void apply(List<String> words, int fixed) {
    if (words.size() <= fixed) {
      words.add(oddWord());
      return;
    }
    int place = random.nextInt(fixed, words.size());
    switch (random.nextInt(12)) {
      case 0, 1 -> words.remove(place);
      case 2 -> words.subList(place, words.size()).clear();
      case 3 -> Collections.swap(words, place, random.nextInt(fixed, words.size()));
      case 4 -> repeat(words, place);
      case 5 -> words.replaceAll(Mutations::lowerAscii);
      case 6 -> words.add(random.nextInt(fixed, words.size() + 1), oddWord());
      case 7 ->
          words.set(
              place,
              random.nextBoolean()
                  ? pick(PREFIXES) + words.get(place)
                  : words.get(place) + pick(SUFFIXES));
      default -> words.set(place, oddWord());
    }
  }

  /** Two words at a time repeat an option with its value. */
  private void repeat(List<String> words, int place) {
    int end = Math.min(words.size(), place + 1 + random.nextInt(2));
    words.addAll(random.nextBoolean() ? end : words.size(), List.copyOf(words.subList(place, end)));
  }

  private static String lowerAscii(String word) {
    return word.chars().allMatch(c -> c < 128) ? word.toLowerCase(Locale.ROOT) : word;
  }

  private String oddWord() {
    return pick(pick(List.of(GARBAGE, NUMBERS, NUMBERS, IDS, KEYWORDS)));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
