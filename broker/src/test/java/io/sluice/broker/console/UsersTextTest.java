package io.sluice.broker.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.OutgoingMessage;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Nack;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UsersTextTest extends ConsoleFixture {
  private static String markup(String what) {
    return "<mark id=x>" + what + "</mark><img src=x>\"'&amp;#?/%2F=+é😀";
  }

  private static void seesAsText(String selector, String... parts) {
    browser.sees(selector, Stream.of(parts).map(UsersTextTest::markup).toArray(String[]::new));
    assertThat(browser.run("return document.querySelectorAll('mark, img[src=x]').length"))
        .isEqualTo(0L);
  }

  @Test
  void markupStaysTextOnEveryPage() {
    String topic = markup("topic");
    String group = markup("group");
    redis.callWith("XADD", new String(topic.getBytes(UTF_8), ISO_8859_1), id(1), "value", "old");
    Producer producer = closeLater(Producer.connect(broker.url()));
    OutgoingMessage message =
        OutgoingMessage.of(topic, markup("value"))
            .withKey(markup("key"))
            .withHeader(markup("name"), markup("header"));
    producer.send(message).join();
    producer.send(message).join();
    Consumer worker = consumer(markup("consumer"));
    fetch(worker, topic, group, 1);
    worker.nack(fetch(worker, topic, group, 1), Nack.deadLetter(markup("fatal"))).join();
    Nack retry = Nack.retry(markup("error")).after(Duration.ofHours(1));
    worker.nack(fetch(worker, topic, group, 1), retry).join();

    open("groups");
    seesAsText(ROWS, "group", "topic");
    browser.click("tbody", group);
    seesAsText(".findings", "key", "error");
    seesAsText("h1", "group", "topic");
    seesAsText(ROWS, "consumer");
    assertThat(browser.driver().getTitle()).startsWith(group);
    browser.click(".tabs", "Pending");
    seesAsText(ROWS, "consumer", "error");
    browser.click(".tabs", "Dead letters");
    seesAsText(ROWS, "key", "fatal");
    browser.click("tbody", "Redrive");
    seesAsText("dialog", "group");
    browser.click("dialog", "Redrive");
    browser.sees("#toast", "Redrove 1 message");

    browser.click("#bar", "Topics");
    seesAsText(ROWS, "topic");
    browser.click("tbody", topic);
    seesAsText(ROWS, "key", "value");
    browser.click("tbody", "");
    browser.driver().navigate().refresh();
    seesAsText(".message", "key", "value", "name", "header");

    expectComplaints("status of 404");
    admin.deleteTopic(topic).join();
    refresh();
    seesAsText(".problem", "topic");
  }

  @Test
  void oddNamesAreSpelledOutAndLeadToTheirOwnTopic() {
    admin.createTopic("a\nb\u202ec").join();
    redis.call("XADD \\xff 1-0 value literal");
    redis.call("XADD \u00ff 1-0 value binary");
    open("topics");
    browser.lists(FIRST_CELLS, List.of("\\x5cxff", "\\xff", "a\u240ab\\u202ec"));
    browser.click("tbody", "\\x5cxff");
    browser.sees(ROWS, "literal");
    open("topics");
    browser.click("tbody", "\\xff");
    browser.sees(".problem", "not UTF-8");
    open("topics");
    browser.click("tbody", "a");
    browser.sees(".empty", "No messages");
  }
}
