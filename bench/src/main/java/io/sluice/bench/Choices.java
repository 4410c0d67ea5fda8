package io.sluice.bench;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Looks up what the user named, and lists the alternatives if there is no such thing. */
final class Choices {
  private Choices() {}

  /** Returns the named choices in the order given. An empty list of names stands for all. */
  static <T> List<T> select(
      String kind, List<String> names, List<T> choices, Function<T, String> nameOf) {
    return names.isEmpty()
        ? choices
        : names.stream().distinct().map(name -> find(kind, name, choices, nameOf)).toList();
  }

  static <T> T find(String kind, String name, List<T> choices, Function<T, String> nameOf) {
    for (T choice : choices) {
      if (nameOf.apply(choice).equals(name)) {
        return choice;
      }
    }
    String names = choices.stream().map(nameOf).distinct().collect(Collectors.joining(", "));
    throw new BenchFailure("There is no %s '%s'. Choose from: %s.".formatted(kind, name, names));
  }
}
