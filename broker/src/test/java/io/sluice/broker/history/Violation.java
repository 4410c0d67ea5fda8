package io.sluice.broker.history;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** A broken promise, with the events that show it. */
record Violation(Rule rule, String group, String text, List<?> evidence) {
  /** {@link HistoryChecker} defines these. */
  enum Rule {
    STORED_ONCE,
    STORED_IN_ORDER,
    DELAY,
    FINISHED,
    DEAD_LETTER,
    DELIVERY,
    ORDER,
    AT_ONCE,
    ONE_OUTPUT,
    OUTPUT_ORDER
  }

  /** Gathers the violations of one group, or of the topic. */
  record Report(String group, List<Violation> found) {
    void require(boolean holds, Rule rule, String otherwise, Object... evidence) {
      if (!holds) {
        found.add(new Violation(rule, group, otherwise, Arrays.asList(evidence)));
      }
    }
  }

  @Override
  public String toString() {
    return "%s in %s: %s".formatted(rule, group, text)
        + evidence.stream().map(event -> "\n    " + event).collect(Collectors.joining());
  }
}
