package io.sluice.broker.history;

import static io.sluice.broker.history.Violation.Rule.ONE_OUTPUT;
import static io.sluice.broker.history.Violation.Rule.OUTPUT_ORDER;

import io.sluice.broker.history.History.Output;
import io.sluice.broker.history.History.Stored;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Compares what a group's commits published with their inputs. */
final class OutputCheck {
  private OutputCheck() {}

  static void run(
      List<Output> outputs,
      Map<String, Fate> fates,
      Map<String, List<Stored>> inputsByKey,
      Violation.Report report) {
    Map<String, List<Output>> byInput =
        outputs.stream().collect(Collectors.groupingBy(output -> output.stored().name()));
    byInput.forEach(
        (name, made) ->
            report.require(fates.containsKey(name), ONE_OUTPUT, "It has no input.", made));
    fates.forEach((name, fate) -> checkInput(fate, byInput.getOrDefault(name, List.of()), report));

    Map<String, Integer> places = new HashMap<>();
    inputsByKey.values().stream()
        .flatMap(List::stream)
        .forEach(input -> places.putIfAbsent(input.name(), places.size()));
    for (List<Stored> key :
        StoredOrder.byKey(outputs.stream().map(Output::stored).toList()).values()) {
      for (int i = 1; i < key.size(); i++) {
        report.require(
            places.getOrDefault(key.get(i - 1).name(), -1)
                <= places.getOrDefault(key.get(i).name(), -1),
            OUTPUT_ORDER,
            "Outputs are not in their inputs' order.",
            key.get(i - 1),
            key.get(i));
      }
    }
  }

  private static void checkInput(Fate fate, List<Output> made, Violation.Report report) {
    int expected = fate.letters().isEmpty() ? 1 : 0;
    report.require(
        made.size() == expected, ONE_OUTPUT, "It has the wrong number of outputs.", fate, made);
    for (Output output : made) {
      report.require(
          fate.counting().stream().anyMatch(handling -> handling.attempt() == output.attempt())
              && fate.handlings().stream().allMatch(each -> each.attempt() <= output.attempt()),
          ONE_OUTPUT,
          "An output is from a delivery that was over.",
          fate,
          output);
    }
  }
}
