package io.sluice.broker.history;

import static io.sluice.broker.history.Violation.Rule.DELAY;
import static io.sluice.broker.history.Violation.Rule.STORED_IN_ORDER;
import static io.sluice.broker.history.Violation.Rule.STORED_ONCE;

import io.sluice.broker.history.History.Send;
import io.sluice.broker.history.History.Stored;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Compares what was sent with what the topic holds. */
final class StorageCheck {
  private final Map<String, List<Send>> sends;
  private final Map<String, List<Stored>> stored;
  private final Violation.Report report;

  StorageCheck(History history, Violation.Report report) {
    this.sends = history.sends().stream().collect(Collectors.groupingBy(Send::name));
    this.stored = history.stored().stream().collect(Collectors.groupingBy(Stored::name));
    this.report = report;
  }

  void run(Collection<List<Stored>> keys) {
    stored.forEach(
        (name, copies) -> {
          report.require(copies.size() == 1, STORED_ONCE, "It is stored twice.", copies);
          report.require(sends.containsKey(name), STORED_ONCE, "Nobody sent it.", copies);
        });
    sends.forEach((name, tries) -> checkMessage(tries, stored.getOrDefault(name, List.of())));
    keys.forEach(this::checkOrder);
  }

  private void checkMessage(List<Send> tries, List<Stored> copies) {
    for (Send send : tries) {
      report.require(
          send.result() == null || copies.stream().anyMatch(copy -> isConfirmedBy(send, copy)),
          STORED_ONCE,
          "It is not stored as it was confirmed.",
          send,
          copies);
    }
    for (Stored copy : copies) {
      report.require(
          tries.stream()
              .anyMatch(
                  send -> send.startUs() + send.delayUs() <= copy.atUs() + History.CLOCK_SLACK_US),
          DELAY,
          "It was stored before its time.",
          tries,
          copy);
    }
  }

  private static boolean isConfirmedBy(Send send, Stored copy) {
    return Objects.equals(send.key(), copy.key())
        && (send.result().delayed() || send.result().id().equals(copy.id()));
  }

  private void checkOrder(List<Stored> key) {
    Map<String, Send> newestByProducer = new HashMap<>();
    for (Stored message : key) {
      for (Send send : sends.getOrDefault(message.name(), List.of())) {
        if (send.result() != null && !send.result().duplicate() && send.delayUs() == 0) {
          for (Send ahead : newestByProducer.values()) {
            long dueUs = ahead.producer().equals(send.producer()) ? send.startUs() : send.endUs();
            report.require(
                ahead.startUs() <= dueUs, STORED_IN_ORDER, "It was overtaken.", send, ahead);
          }
          newestByProducer.put(send.producer(), send);
        }
      }
    }
  }
}
