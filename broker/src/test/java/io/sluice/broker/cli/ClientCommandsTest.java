package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Admin;
import io.sluice.client.Header;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands that end by themselves, run in this process against a real broker. */
class ClientCommandsTest extends CommandFixture {
  @Test
  void topicSetChangesOnlyWhatItIsGiven() {
    sluice("topic set t --max-age 7d --compact --dedup-window 10m").rows();

    assertThat(sluice("topic set t --partitions 4").rows())
        .contains("partitions 4", "dedup-window 10m", "retention --max-age 7d --compact");
    assertThat(sluice("topic set t --partitions 2 --keep-all").exitCode()).isEqualTo(2);
    assertThat(sluice("topic show t").rows())
        .contains("partitions 4", "retention --max-age 7d --compact");
  }

  @Test
  void groupSetChangesOnlyWhatItIsGiven() {
    sluice(
            "group set t g --ack-deadline 2m --max-attempts 0 --backoff 0 --max-backoff 1h --max-in-flight 7 --max-held 8 --order-by user --filter a=1 --filter a=b=c --consumer-expiry 30d")
        .rows();

    assertThat(sluice("group set t g --max-held 9").rows())
        .endsWith(
            "ack-deadline 2m",
            "max-attempts no limit",
            "backoff 0s",
            "max-backoff 1h",
            "max-in-flight 7",
            "max-held 9",
            "order-by user",
            "filter a=1",
            "filter a=b=c",
            "consumer-expiry 30d");
    assertThat(sluice("group set t g --unordered --no-filter").rows())
        .endsWith("order-by (unordered)", "consumer-expiry 30d");
    assertThat(sluice("group set t g --no-policy").rows())
        .contains("state no-policy", "policy none");
  }

  @Test
  void aGroupIsMovedPausedListedAndDeleted() {
    sluice("publish t", "a\nb\nc\n").rows();
    sluice("group set t g").rows();

    assertThat(sluice("group seek t g end").rows()).contains("lag 0");
    assertThat(sluice("group seek t g 1h").rows()).contains("lag 3");
    assertThat(sluice("group seek t g " + stored("t").get(2).id()).rows()).contains("lag 1");
    assertThat(sluice("group seek t g 2020-03-01T09:00+01:00").rows()).contains("lag 3");
    sluice("group pause t g").rows();
    assertThat(sluice("group list t").rows())
        .containsExactly("GROUP LAG PENDING HELD DEAD CONSUMERS STATE", "g 3 0 0 0 0 paused");
    assertThat(sluice("group resume t g").rows()).contains("state active");
    sluice("group delete t g").rows();
    sluice("group show t g").assertFails(3, "no group 'g'");
  }

  @Test
  void aMistakeIsOneLineAndChangesNothing() {
    Map.ofEntries(
            Map.entry("group set t g --ack-deadline 30", "is not a time"),
            Map.entry("group set t g --ack-deadline 13h", "from 1ms to 12h"),
            Map.entry("group set t g --max-attempts 1.5", "is not a number"),
            Map.entry("group set t g --filter region", "NAME=VALUE"),
            Map.entry("group set t g --unordered --order-by a", "not both"),
            Map.entry("group set t g --no-policy --backoff 1s", "not both"),
            Map.entry("group seek t g 2026-03", "is not start, end"),
            Map.entry("group seek t g 2026-03-01T09:00", "with its zone"),
            Map.entry("group seek t g 2999-03-01T09:00Z", "in the future"),
            Map.entry("dlq redrive t g --from 2-0 --to 1-0", "must not be after"),
            Map.entry("topic set t", "Give --partitions"),
            Map.entry("topic set t --partitions 1025", "from 1 to 1024"),
            Map.entry("publish t --delay 400d", "to 366d"),
            Map.entry("publish t --dedup-by-key", "needs --key"),
            Map.entry("consume t --group g --show colour", "is not id, key"),
            Map.entry("consume t --group g --exec=", "is empty"))
        .forEach((line, words) -> sluice(line, "v\n").assertFails(2, words));

    assertThat(closeLater(Admin.connect(broker.url())).listTopics().join()).isEmpty();
  }

  @Test
  void linesGetTheirKeysAndHeadersAndAreStoredOnce() {
    String publish = "publish t --key-separator \\t --header from=a=b --dedup-prefix file";
    String lines = "\uFEFFann\tone\ttwo\r\n\r\n \r\n\t\r\n\tno key\r\nbob\t\r\n";

    assertThat(sluice(publish, lines)).isEqualTo(new Run(0, "", ""));
    assertThat(sluice(publish, lines + "cat\tnew").errors()).contains("stored: 1.", "left out: 3.");
    assertThat(stored("t"))
        .map(message -> message.keyAsString() + "|" + message.valueAsString())
        .containsExactly("ann|one\ttwo", "null|no key", "bob|", "cat|new");
    assertThat(stored("t")).map(Message::headers).containsOnly(List.of(Header.of("from", "a=b")));
    sluice("publish t --key k --delay 1h", "later\n").rows();
    assertThat(sluice("topic show t").rows()).contains("messages 4", "delayed 1");
  }

  @Test
  void aLineWhoseKeyIsInDoubtEndsThePublish() {
    sluice("publish t --key-separator ,", "a,1\nb;2\nc,3\n")
        .assertFails(8, "Line 2 has no ','", "published: 1.");
    sluice("publish t --key-separator ,", "\"a,b\",1\n").assertFails(8, "Line 1", "a quote");
    sluice("publish t --key-separator ,", "a ,1\n").assertFails(8, "Line 1", "space around");
    sluice("publish t --key-separator ,", "a,1\rb,2\r").assertFails(8, "carriage return");
    sluice("publish t --key-separator , --raw", "a ,1\n").rows();

    assertThat(stored("t")).map(Message::keyAsString).containsExactly("a", "a ");
  }

  @Test
  void deadLettersAreListedAsPlainTextAndRedrivenByRange() {
    sluice("publish t --key-separator :", "a\033[2J:one\nb:two\n").rows();
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    List<Message> taken = consumer.fetch("t", "g", 2, Duration.ZERO).join();
    consumer.nack(taken, Nack.deadLetter("no\nway")).join();

    Run first = sluice("dlq list t g --limit 1");
    assertThat(first.rows())
        .hasSize(2)
        .last()
        .asString()
        .endsWith(" " + taken.get(0).id() + " a\\x1b[2J 1 no\\x0away one");
    String second = first.errors().replaceAll("(?s).*--from (\\S+)\\..*", "$1");
    assertThat(sluice("dlq redrive t g --from " + second).rows())
        .containsExactly("redriven 1", "skipped 0");
    assertThat(consumer.fetch("t", "g", 2, Duration.ZERO).join())
        .map(Message::valueAsString)
        .containsExactly("two");
  }
}
