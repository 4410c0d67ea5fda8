package io.sluice.broker.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.GroupInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class ChangesTest extends ConsoleFixture {
  private static final String BILLING = "group?topic=orders&group=billing";

  private GroupInfo billing() {
    return admin.describeGroup("orders", "billing").join();
  }

  private static void confirm(String verb, String outcome) {
    browser.click("dialog .actions", verb);
    browser.sees("#toast", outcome);
    browser.lists("dialog", List.of());
  }

  @Test
  void aPauseNeedsConfirmingAndCanBeUndone() {
    fill("orders", 3);
    admin.createGroup("orders", "billing").join();
    open(BILLING);
    browser.sees(".findings", "no consumers", "3 messages");
    browser.click(".heading", "Pause");
    browser.sees("dialog", "Pause billing?", "no more messages");
    // The focus begins on Cancel.
    browser.driver().switchTo().activeElement().sendKeys(Keys.ENTER);
    browser.lists("dialog", List.of());
    assertThat(billing().paused()).isFalse();

    browser.click(".heading", "Pause");
    confirm("Pause", "Paused");
    assertThat(billing().paused()).isTrue();
    browser.sees(".findings", "is paused");
    browser.click(".heading", "Resume");
    confirm("Resume", "Resumed");
    assertThat(billing().paused()).isFalse();
  }

  @Test
  void aSeekMovesTheGroupToEachKindOfPlace() {
    fill("orders", 10);
    admin.createGroup("orders", "billing").join();
    open(BILLING);
    chooseSeek("The end");
    browser.sees("dialog", "skips all that it has not delivered, now 10 messages");
    confirmSeek(0);
    chooseSeek("A time");
    browser.setTime(PAST_MS + 8000);
    confirmSeek(3);
    chooseSeek("The oldest");
    confirmSeek(10);

    chooseSeek("An ID");
    browser.type("dialog .id", "soon", Keys.ENTER);
    assertThat(browser.texts("dialog .id:invalid")).hasSize(1);
    expectComplaints("status of 400");
    browser.type("dialog .id", "5:" + id(4), Keys.ENTER);
    browser.sees("dialog .problem", "no partition 5");
    browser.type("dialog .id", id(4));
    confirmSeek(7);
  }

  private static void chooseSeek(String target) {
    browser.click(".heading", "Seek");
    browser.click("dialog", target);
  }

  private void confirmSeek(int lag) {
    confirm("Seek", "It has " + lag + " messages");
    assertThat(billing().lag()).isEqualTo(lag);
  }

  @Test
  void deadLettersAreRedrivenOneAtATimeOrAll() {
    // One call moves about 4 MiB, so the rest of these take two.
    String large = "x".repeat(1 << 20);
    repeat(7, i -> "XADD orders %s key k%d value %s".formatted(id(i), i, large));
    Consumer worker = consumer("worker");
    for (int i = 1; i <= 7; i++) {
      worker.nack(fetch(worker, "orders", "billing", 1), Nack.deadLetter("Bad " + i)).join();
    }
    open(BILLING);
    browser.sees(".findings", "7 dead letters");
    browser.click(".findings", "See dead letters");
    browser.sees("tbody tr:first-child", id(7) + "|k7|1|Bad 7");

    browser.click("tbody tr:first-child", "Redrive");
    confirm("Redrive", "Redrove 1 message.");
    assertThat(fetch(worker, "orders", "billing", 10))
        .map(Message::keyAsString)
        .containsExactly("k7");
    browser.sees("tbody tr:first-child", "Bad 6");
    browser.sees(".tabs", "Dead letters6");

    browser.click(".toolbar", "Redrive all");
    browser.sees("dialog", "Redrive 6 dead letters?");
    confirm("Redrive", "Redrove 6 messages.");
    assertThat(billing().deadLetters()).isZero();
    assertThat(billing().held()).isEqualTo(6);
    assertThat(browser.requests()).filteredOn(url -> url.endsWith("Redrive")).hasSizeGreaterThan(2);
    browser.sees(".empty", "No dead letters");
  }
}
