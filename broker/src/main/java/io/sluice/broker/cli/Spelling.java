package io.sluice.broker.cli;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds what a mistyped word was meant to be. */
final class Spelling {
  /** No name that can be mistyped is longer, and the work grows with the length. */
  private static final int MAX_LENGTH = 64;

  private Spelling() {}

  /** Returns a question that follows a sentence, or nothing if no name is near enough. */
  static String suggestion(String typed, Collection<String> names) {
    return nearest(typed, names).map(name -> " Did you mean '" + name + "'?").orElse("");
  }

  static Optional<String> nearest(String typed, Collection<String> names) {
    String word = typed.toLowerCase(Locale.ROOT);
    if (word.length() > MAX_LENGTH) {
      return Optional.empty();
    }
    int letters = word.replace("-", "").length();
    Comparator<String> byDistance = Comparator.comparingInt(name -> distance(word, name));
    return names.stream()
        .filter(
            name ->
                distance(word, name) <= Math.max(1, letters / 3)
                    || (letters >= 3 && (name.contains(word) || word.contains(name))))
        // A letter is more often dropped than added.
        .min(
            byDistance
                .thenComparing(name -> -name.length())
                .thenComparing(Comparator.naturalOrder()));
  }

  /** Counts the letters to add, drop or change, and the neighbours to swap. */
  private static int distance(String a, String b) {
    int[][] edits = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(changed, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[a.length()][b.length()];
  }
}
