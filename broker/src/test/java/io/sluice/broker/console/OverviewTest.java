package io.sluice.broker.console;

import static io.sluice.broker.testing.Eventually.eventually;
import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Retention;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriver;

class OverviewTest extends ConsoleFixture {
  @Test
  void emptyPagesSayWhatToDoAndEachDatabaseHasItsOwn() {
    expectComplaints("status of 404");
    redis.call("SELECT 7");
    redis.call("XGROUP CREATE orders billing 0 MKSTREAM");
    open("");
    browser.sees(".empty", "No groups", "sluice consume");
    browser.click("#bar", "Topics");
    browser.sees(".empty", "No topics", "sluice publish");
    browser.click("#bar", "Database 7");
    browser.click("tbody", "orders");
    browser.sees(".empty", "No messages");
    browser.click(".tabs", "Groups");
    browser.click("tbody", "billing");
    browser.sees(".findings", "keeping up");
    assertThat(browser.driver().getCurrentUrl())
        .endsWith("#/group?topic=orders&group=billing&db=7");

    open("group?topic=orders&group=billing");
    browser.sees(".problem", "No such topic");
    open("nowhere");
    browser.sees(".empty", "No such page");
  }

  @Test
  void topicsShowTheirFiguresAndGroupsComeWorstFirst() {
    admin.createTopic("clicks", 3).join();
    fill("orders", 30);
    redis.call("XGROUP CREATE orders a-done $");
    redis.call("XGROUP CREATE orders b-worst 0");
    redis.call("XGROUP CREATE orders c-some " + id(20));
    admin.setRetention("clicks", Retention.KEEP_ALL.withMaxAge(Duration.ofHours(36))).join();

    open("groups");
    browser.lists(FIRST_CELLS, List.of("b-worst", "c-some", "a-done"));
    browser.sees(ROWS, "b-worst|orders|No consumers|30|", "a-done|orders|Keeping up|0|");
    browser.sees(".legend", "Not yet delivered 40");
    browser.click("thead", "Group");
    browser.lists(FIRST_CELLS, List.of("a-done", "b-worst", "c-some"));

    open("topics");
    browser.sees(ROWS, "|0|0 B|3|0|1 d 12 h", "|30|", "|1|3|everything");
    open("topic?topic=orders&tab=partitions");
    browser.sees(ROWS, "0|30|" + id(1), id(30));
  }

  @Test
  void pendingMessagesCountTowardTheOrder() {
    fill("orders", 30);
    redis.call("XGROUP CREATE orders lagging " + id(20));
    redis.call("XGROUP CREATE orders unacked 0");
    redis.call("XREADGROUP GROUP unacked worker STREAMS orders >");

    open("groups");

    browser.lists(FIRST_CELLS, List.of("unacked", "lagging"));
  }

  @Test
  void emptyNamesAreListed() {
    // Two spaces in a row make an empty argument.
    repeat(1, i -> "XGROUP CREATE   0 MKSTREAM");
    repeat(1, i -> "XADD orders 1-1  nameless");
    redis.call("XGROUP CREATE orders billing 0");
    repeat(1, i -> "XREADGROUP GROUP billing  STREAMS orders >");

    open("groups");
    browser.lists(FIRST_CELLS, List.of("billing", "(empty)"));
    browser.sees(ROWS, "(empty)|(empty)|Keeping up");
    open("topics");
    browser.lists(FIRST_CELLS, List.of("(empty)", "orders"));
    open("group?topic=orders&group=billing&tab=consumers");
    browser.sees(ROWS, "(empty)|1|");
    browser.click(".tabs", "Pending");
    browser.sees(ROWS, "In flight", "|(empty)|1");
    open("topic?topic=orders&open=1-1");
    browser.sees(".message", "(empty) nameless");
  }

  @Test
  void ratesFollowTheCountersThroughARestart() {
    expectComplaints("net::ERR_");
    fill("orders", 500);
    open("topic?topic=orders&tab=partitions");
    browser.sees(".legend", "Published –");
    repeat(100, i -> "XADD orders * value v");
    // A hundred in two seconds, or in more on a busy machine.
    eventually(() -> assertThat(publishRate()).matches("[1-5]\\d/s"));
    assertThat(browser.run("return document.querySelector('.chart .line').getAttribute('d')"))
        .asString()
        .matches("M[\\d. L]+h0");

    broker.stop();
    refresh();
    browser.sees("#away", "not answering");
    browser.sees(".figures", "Messages 600");
    broker.start();
    browser.lists("#away", List.of());
    eventually(() -> assertThat(publishRate()).isEqualTo("0/s"));
  }

  @Test
  void aCounterThatFallsBetweenReadingsLeavesAGap() {
    open("nowhere");
    Object rates =
        browser.run(
            """
            const { record } = await import('/console/history.js');
            return [100, 300, 20, 60].map((published, index) => {
              Date.now = () => index * 2000;
              return String(record('topic', {}, { published }).at(-1).published);
            });
            """);
    assertThat(rates).isEqualTo(List.of("undefined", "100", "undefined", "20"));
  }

  private static String publishRate() {
    return browser.texts(".legend b").get(0);
  }

  @Test
  void tenThousandGroupsAreRankedFilteredAndPaged() {
    repeat(10_000, i -> "XGROUP CREATE t%05d g%05d 0 MKSTREAM".formatted(i, i));
    fill("t09999", 3);
    open("groups");
    browser.sees(".pager", "1–25 of 10,000");
    assertThat(browser.texts(FIRST_CELLS)).hasSize(25).startsWith("g09999");

    browser.type("[type=search]", "G012");
    browser.click(".pager", "Next");
    browser.sees(".pager", "26–50 of 100");
    assertThat(browser.driver().getCurrentUrl()).endsWith("#/groups?q=G012&page=2");
    // A small broker would have been asked again by now.
    pause(2200);
    assertThat(browser.requests()).filteredOn(url -> url.endsWith("ListGroups")).hasSize(20);
  }

  @Test
  void aHiddenTabAsksForNothing() {
    fill("orders", 1);
    open("topics");
    browser.sees(ROWS, "orders");
    WebDriver.Window window = browser.driver().manage().window();
    Dimension size = window.getSize();
    try {
      window.minimize();
      eventually(() -> assertThat(browser.run("return document.hidden")).isEqualTo(true));
      int before = browser.requests().size();
      fill("later", 1);
      pause(2300);
      assertThat(browser.requests()).hasSize(before);
    } finally {
      window.setSize(size);
    }
    browser.sees(ROWS, "later");
  }

  @Test
  void aRefreshLeavesTheFocusAndTheOrderUnderIt() {
    fill("a", 1);
    fill("b", 2);
    redis.call("XGROUP CREATE a second 0");
    redis.call("XGROUP CREATE b first 0");
    open("groups");
    browser.lists(FIRST_CELLS, List.of("first", "second"));
    browser.run("document.querySelector('tbody a').focus()");
    repeat(50, i -> "XADD a * value v");
    refresh();
    browser.sees(ROWS, "|51|");
    assertThat(browser.texts(FIRST_CELLS)).containsExactly("first", "second");
    browser.driver().switchTo().activeElement().sendKeys(Keys.ENTER);
    browser.sees("h1", "first on b");
  }
}
