package io.sluice.broker.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Nack;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DiagnosisTest extends ConsoleFixture {
  private static final String BILLING = "group?topic=orders&group=billing";
  private static final String FINDINGS = ".findings";

  @Test
  void aFailingKeyIsNamedWithItsError() {
    repeat(30, i -> "XADD orders %s key customer-7 value v%d".formatted(id(i), i));
    Consumer worker = consumer("worker");
    Nack nack = Nack.retry("The card was declined.").after(Duration.ofHours(1));
    worker.nack(fetch(worker, "orders", "billing", 1), nack).join();
    assertThat(fetch(worker, "orders", "billing", 100)).isEmpty();

    open(BILLING);
    browser.sees(FINDINGS, "hold up their keys", "holds 30 messages", "Key customer-7", "declined");
    browser.click(FINDINGS, "See pending");
    browser.sees("tbody tr:first-child", id(1), "Retry", "in 59 min", "|1|The card was declined.");
    browser.sees("tbody tr:nth-child(2)", id(2), " d", "Behind its key");
    browser.click(".pager", "Next");
    browser.lists(FIRST_CELLS, List.of(id(26), id(27), id(28), id(29), id(30)));
    browser.click(".tabs", "Policy");
    browser.sees("section", "Ack deadline 30 s", "10, then dead letters");
    browser.click(FINDINGS, "See the message");
    browser.lists("pre", List.of("v1"));
  }

  @Test
  void aConsumerThatSitsOnAMessageIsNamed() {
    fill("orders", 2);
    redis.call("XGROUP CREATE orders billing 0");
    redis.call("XREADGROUP GROUP billing lively STREAMS orders >");
    redis.call("XCLAIM orders billing asleep 0 " + id(2) + " IDLE 600000");
    open(BILLING);
    browser.sees(FINDINGS, "not acking", "for 10 min", "Consumer asleep", "no policy");
    browser.sees(ROWS, "asleep|1|", "lively|1|");
    browser.click("tbody", "asleep");
    browser.lists(FIRST_CELLS, List.of(id(2)));
  }

  @Test
  void withNoPolicyWhatWasGivenBackIsUnclaimed() {
    fill("orders", 1);
    redis.call("XGROUP CREATE orders billing 0");
    redis.call("XREADGROUP GROUP billing worker STREAMS orders >");
    redis.call("XNACK orders billing FAIL IDS 1 " + id(1));

    open(BILLING + "&tab=pending");

    browser.sees(FINDINGS, "nobody has claimed", "1 message with no owner", "claim --to");
    assertThat(browser.texts(".finding")).hasSize(1);
    browser.sees(ROWS, "Unclaimed");
  }

  @Test
  void aLimitOfThePolicyIsNamed() {
    fill("orders", 10);
    admin.createGroup("orders", "billing", Policy.EMPTY.withMaxInFlight(2)).join();
    fetch(consumer("worker"), "orders", "billing", 10);
    open(BILLING);
    browser.sees(FINDINGS, "is at a limit", "2 in flight", "--max-in-flight");
  }

  @Test
  void aGrowingBacklogIsToldFromAShrinkingOne() {
    fill("orders", 500);
    redis.call("XGROUP CREATE orders billing 0");
    redis.call("XREADGROUP GROUP billing worker COUNT 1 STREAMS orders >");
    open(BILLING);
    browser.sees(FINDINGS, "is behind");
    redis.call("XACK orders billing " + id(1));
    repeat(100, i -> "XADD orders * value v");
    browser.sees(FINDINGS, "slower than the publishers");
    redis.call("XREADGROUP GROUP billing worker COUNT 400 NOACK STREAMS orders >");
    browser.sees(FINDINGS, "catching up");
  }

  /** Real histories of these kinds would take most of a minute to make. */
  @Test
  void quietConsumersAndStallsAreNoticedAndASeekIsNotTakenForAPace() {
    open("groups");
    Object labels =
        browser.run(
            """
            const { diagnose } = await import('/console/diagnosis.js');
            const run = {};
            const base = { lag: 900, lagMs: 60000, pending: 0, inFlight: 0, held: 0, consumerCount: 2 };
            const label = (group, before) => {
              const counters = { delivered: 5, acked: 5 };
              const now = { ...base, at: 30000, run, published: 2, acked: 1, counters };
              const samples = [{ ...now, at: 0, ...before }, now];
              return diagnose({ ...base, ...group, now, samples })[0].label;
            };
            const idle = (...times) => ({ consumers: times.map((idleMs) => ({ idleMs })) });
            const working = { counters: { delivered: 0, acked: 0 } };
            return {
              allQuiet: label(idle(70000, 11000)),
              oneAsking: label(idle(70000, 9000), working),
              nothingDelivered: label({}),
              nothingAcked: label({ inFlight: 1 }),
              grownByPublishes: label({}, { ...working, lag: 870 }),
              grownByASeek: label({}, { ...working, lag: 0 }),
            };
            """);
    assertThat(labels)
        .isEqualTo(
            Map.of(
                "allQuiet", "Not consuming",
                "oneAsking", "Behind",
                "nothingDelivered", "Not consuming",
                "nothingAcked", "Stalled",
                "grownByPublishes", "Falling behind",
                "grownByASeek", "Behind"));
  }
}
