package io.sluice.broker.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class MessageBrowserTest extends ConsoleFixture {
  private static final String VALUES = "tbody td.grow";

  private static List<String> values(int newest, int count, int step) {
    return IntStream.range(0, count).mapToObj(i -> "v" + (newest - i * step)).toList();
  }

  @Test
  void partitionsArePagedAsOneSequenceNewestFirst() {
    admin.createTopic("orders", 3).join();
    // Each ID is in all three partitions, so pages end among equal ones.
    repeat(45, i -> "XADD orders:%d %s value v%d".formatted((i - 1) % 3, id((i + 2) / 3), i));
    open("topic?topic=orders");
    browser.lists(VALUES, values(45, 20, 1));
    browser.click(".pager", "Older");
    browser.lists(VALUES, values(25, 20, 1));
    browser.click(".pager", "Older");
    browser.lists(VALUES, values(5, 5, 1));
    browser.click(".pager", "Newer");
    browser.lists(VALUES, values(25, 20, 1));
    browser.driver().navigate().refresh();
    browser.lists(VALUES, values(25, 20, 1));

    browser.type(".jump input", "1:" + id(4), Keys.ENTER);
    browser.lists(VALUES, values(11, 11, 1));
    browser.lists("pre", List.of("v11"));
    browser.type(".jump input", "1700000002500-0", Keys.ENTER);
    browser.sees(".footnote", "holds no message 1700000002500-0");

    browser.click(".jump", "Jump to time");
    browser.setTime(PAST_MS + 3000);
    browser.click(".jump", "Go");
    browser.lists(VALUES, values(9, 9, 1));
    browser.click(".toolbar", "Partition 1");
    browser.lists(VALUES, values(44, 15, 3));
  }

  @Test
  void idsAndNumbersKeepEveryDigit() {
    String id = "18446744073709551615-9007199254740993";
    redis.call("XADD t 18446744073709551615-9007199254740992 value before");
    redis.callWith("XADD", "t", id, "value", "{\"n\":9007199254740993,\"1\":[\"a,\\\"{\",{}]}");
    open("topic?topic=t&open=" + id);
    browser.sees(FIRST_CELLS, id);
    browser.lists(
        "pre",
        List.of(
            """
            {
              "n": 9007199254740993,
              "1": [
                "a,\\"{",
                {}
              ]
            }"""));
  }

  @Test
  void binaryValuesAndRedisEntriesCanBeRead() {
    redis.callWith("XADD", "t", "1-0", "key", "k", "value", "\u0000\u00ffA", "trace", "abc");
    redis.call("XADD t 2-0 sensor 7 celsius 21.5");
    open("topic?topic=t&open=1-0&from=2-0");
    browser.sees(VALUES, "sensor=7 celsius=21.5");
    browser.sees(".message", "Key k", "trace abc");
    browser.lists("pre", List.of("\u2400\ufffdA"));
    browser.click(".message", "Hex");
    browser.sees("pre", "000000  00 ff 41", "..A");
  }

  @Test
  void largeValuesAreCutShortAndNoneIsPassedOver() {
    admin.createTopic("t", 2).join();
    String large = "x".repeat(2_500_000);
    repeat(2, i -> "XADD t:0 %d-0 value %s".formatted(2 * i, large));
    repeat(3, i -> "XADD t:1 %d-0 value small".formatted(2 * i - 1));
    open("topic?topic=t");
    browser.lists(FIRST_CELLS, List.of("1:5-0", "4-0", "1:3-0"));
    browser.click("tbody", "4-0");
    browser.sees(".value .toolbar", "The first 64 KiB of 2.4 MiB");
    assertThat(browser.texts("pre")).containsExactly("x".repeat(65_536) + "…");
    browser.click(".pager", "Older");
    browser.lists(FIRST_CELLS, List.of("2-0", "1:1-0"));
  }
}
