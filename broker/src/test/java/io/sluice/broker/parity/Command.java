package io.sluice.broker.parity;

import io.sluice.broker.testing.RespSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A command, which may be malformed, for the first connection (0) or the second (1).
 *
 * @param drawn false for those that only prepare or inspect, which the tally leaves out
 */
record Command(int connection, List<String> words, boolean drawn) {
  static final int CONNECTIONS = 2;
  private static final Set<String> CONTAINERS =
      Set.of("XGROUP", "XINFO", "CLIENT", "COMMAND", "CONFIG");

  static Command supporting(int connection, String... words) {
    return new Command(connection, List.of(words), false);
  }

  /** In capitals, with the subcommand if it takes one. */
  String name() {
    String first = word(0).toUpperCase(Locale.ROOT);
    return CONTAINERS.contains(first) ? first + " " + word(1).toUpperCase(Locale.ROOT) : first;
  }

  String word(int index) {
    return index < words.size() ? words.get(index) : "";
  }

  boolean has(String keyword) {
    return words.stream().anyMatch(keyword::equalsIgnoreCase);
  }

  /** The word after each occurrence of the keyword, whether or not it is an option there. */
  List<String> valuesOf(String keyword) {
    List<String> values = new ArrayList<>();
    for (int i = 2; i < words.size(); i++) {
      if (keyword.equalsIgnoreCase(words.get(i - 1))) {
        values.add(words.get(i));
      }
    }
    return values;
  }

  String encoded() {
    return RespSocket.encode(words.toArray(String[]::new));
  }

  /** As in a transcript. */
  @Override
  public String toString() {
    return (connection == 0 ? "> " : "b> ") + Quoting.join(words);
  }
}
