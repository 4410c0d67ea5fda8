package io.sluice.broker.resp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where a command has a key, or several.
 *
 * @param start the key's index, or the first at which there can be {@code STREAMS}
 * @param uses Redis's words for what the command does with it
 */
record KeySpec(Kind kind, int start, List<String> uses) {
  enum Kind {
    ONE,
    TO_THE_END,
    /** The first half of what follows {@code STREAMS}. */
    AFTER_STREAMS
  }

  /** Reads the keys off a command's syntax: they come first, or else after {@code STREAMS}. */
  static List<KeySpec> in(String syntax, int firstIndex, String... uses) {
    String[] words = syntax.split(" ", -1);
    List<KeySpec> keys = new ArrayList<>();
    for (int i = 0; i < uses.length; i++) {
      List<String> itsUses = List.of(uses[i].split(" ", -1));
      if (syntax.contains("STREAMS")) {
        long required = Arrays.stream(words).takeWhile(word -> !word.startsWith("[")).count();
        keys.add(new KeySpec(Kind.AFTER_STREAMS, firstIndex + (int) required, itsUses));
      } else {
        Kind kind = words[i].endsWith("...") ? Kind.TO_THE_END : Kind.ONE;
        keys.add(new KeySpec(kind, firstIndex + i, itsUses));
      }
    }
    return keys;
  }

  /** Returns the indexes of the keys in a command of the right arity, if they can be found. */
  IntStream indexes(Arguments args) {
    return switch (kind) {
      case ONE -> IntStream.of(start);
      case TO_THE_END -> IntStream.range(start, args.count());
      case AFTER_STREAMS -> {
        int word = 1;
        while (word < args.count() && !args.is(word, "STREAMS")) {
          // A group or a consumer may be named "streams" too.
          word += args.is(word, "GROUP") ? 3 : 1;
        }
        int first = word + 1;
        yield IntStream.range(first, first + (args.count() - first) / 2);
      }
    };
  }
}
