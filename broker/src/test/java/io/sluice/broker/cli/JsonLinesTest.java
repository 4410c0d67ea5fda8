package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import io.sluice.producer.Producer;
import io.sluice.protocol.Limits;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * JSON Lines into {@code publish}, and out of {@code tail}, {@code consume} and {@code dlq list}.
 */
class JsonLinesTest extends CommandFixture {
  private List<List<Object>> contents(String topic) {
    HexFormat hex = HexFormat.of();
    return stored(topic).stream()
        .map(
            each ->
                List.<Object>of(
                    each.key() == null ? "none" : hex.formatHex(each.key()),
                    hex.formatHex(each.value()),
                    each.headers()))
        .toList();
  }

  @Test
  void anyBytesComeBackFromEveryCommandThatPrintsThem() {
    byte[] everyByte = new byte[256];
    for (int i = 0; i < everyByte.length; i++) {
      everyByte[i] = (byte) i;
    }
    byte[] text = "é😀\"\\\n\r\0\033\u007f\u009b\u202e\uFEFF\uFFFD".getBytes(UTF_8);
    byte[] overlong = {(byte) 0xC0, (byte) 0x80};
    Producer producer = closeLater(Producer.connect(broker.url()));
    for (byte[] bytes : List.of(everyByte, text, overlong, new byte[0])) {
      List<Header> headers =
          List.of(Header.of(bytes, bytes), Header.of("a", "1"), Header.of("a", "2"));
      producer.send(OutgoingMessage.of("t", bytes).withKey(bytes).withHeaders(headers)).join();
    }
    producer.send("t", new byte[Limits.MAX_MESSAGE_BYTES]).join();
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    consumer
        .nack(consumer.fetch("t", "dead", 4, Duration.ZERO).join(), Nack.deadLetter("no"))
        .join();
    List<List<Object>> original = contents("t");

    Map.of("tail t --all", 5, "consume t --group g --drain", 5, "dlq list t dead", 4)
        .forEach(
            (command, count) -> {
              String lines = sluice(command + " --json").output();
              String copy = command.substring(0, 3);
              assertThat(lines.chars().filter(c -> c != '\n' && Printable.isUnsafe(c))).isEmpty();
              assertThat(sluice("publish --json " + copy, lines).rows())
                  .containsExactly("{\"stored\":" + count + ",\"duplicates\":0}");
              assertThat(contents(copy).equals(original.subList(0, count))).as(command).isTrue();
            });
  }

  @Test
  void linesAreReadAsPeopleAndWindowsWriteThem() {
    String lines =
        """
        \uFEFF{"key":7,"value":{"a": [1.50, "}é"]},"headers":{"n":1,"gone":null}}\r
        \r
          {"value":"two","key":null,"dedup_id":"x"} \r
        {"value":"again","dedup_id":"x"}
        {"value":"later","delay_ms":60000}""";

    assertThat(sluice("publish t --json --key k --header by=me", lines).rows())
        .containsExactly("{\"stored\":3,\"duplicates\":1}");
    assertThat(stored("t"))
        .map(
            each ->
                each.keyAsString()
                    + " "
                    + each.valueAsString()
                    + " "
                    + each.headers().stream().map(HeaderOption::format).toList())
        .containsExactly("7 {\"a\": [1.50, \"}é\"]} [n=1, by=me]", "k two [by=me]");
  }

  @Test
  void aBadLineIsNamedAndNotQuoted() {
    Map.ofEntries(
            Map.entry("{\"value\":secret}", "not valid JSON"),
            Map.entry("{\"value\":\"secret\"", "not valid JSON"),
            Map.entry("[\"secret\"]", "is an array"),
            Map.entry("\"secret\"", "not a JSON object"),
            Map.entry("{\"vaule\":\"secret\"}", "Did you mean 'value'?"),
            Map.entry("{\"key\":\"secret\"}", "has no \"value\""),
            Map.entry("{\"value\":\"secret\",\"value_base64\":\"\"}", "gives \"value\" twice"),
            Map.entry("{\"value_base64\":\"secret!\"}", "needs base64"),
            Map.entry("{\"value\":\"secret\\ud800\"}", "half of a character"),
            Map.entry("{\"value\":1,\"key\":[\"secret\"]}", "needs a string in \"key\""),
            Map.entry("{\"value\":1,\"headers\":[\"secret\"]}", "needs \"headers\" such as"),
            Map.entry("{\"value\":1,\"delay_ms\":\"secret\"}", "whole number"),
            Map.entry("{\"value\":1,\"dedup_id\":\"\"}", "dedup ID"),
            Map.entry("{\"value\":1}\r{\"value\":\"secret\"}", "more after its object"),
            Map.entry("{\"value\":" + "[".repeat(5000), "not valid JSON"))
        .forEach(
            (line, words) ->
                assertThat(
                        sluice("publish t --json", "\n" + line)
                            .assertFails(8, "Line 2", words)
                            .errors())
                    .doesNotContain("secret"));
    String line = "{\"value\":\"é\"}";
    sluice("publish t --json", line.getBytes(StandardCharsets.UTF_16)).assertFails(8, "UTF-16");
    sluice("publish t --json", line.getBytes(ISO_8859_1)).assertFails(8, "not UTF-8");

    assertThat(sluice("topic list --json").objects()).isEmpty();
  }

  @Test
  void scriptsCanRelyOnTheNamesOfFields() {
    sluice("publish t --key k --header a=1", "v\n").rows();
    sluice("group set t g --filter a=1 --max-attempts 0").rows();
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    List<Message> taken = consumer.fetch("t", "g", 1, Duration.ZERO).join();

    assertFields(
        "topic show t",
        "topic partitions messages delayed bytes memory_bytes published groups dedup_window_ms retention");
    String group =
        "topic group lag pending in_flight held oldest_unacked_ms dead_letters dead_letter_topic consumer_count state last_delivered delivered redelivered acked policy";
    assertFields("group list", group);
    assertFields("group show t g", group + " consumers");
    assertFields("pending t g", "id state consumer attempt failures idle_ms due_in_ms error");
    assertFields("tail t", "id key value headers");
    assertFields("user whoami", "user has_password grants");
    assertFields(
        "top --count 1 --interval 100ms",
        "time topic group status lag pending oldest_unacked_ms published_per_second acked_per_second redelivered_per_second dead_letters consumer_count");
    assertFields("claim t g --dead-letter " + taken.get(0).id(), "id outcome");
    assertFields("dlq list t g", "id origin key attempts error value headers");
    assertFields("dlq redrive t g", "redriven skipped");
    assertFields("consume t --group g --max 1", "id key value headers attempt failures");
    assertFields("backup " + directory.resolve("copy"), "directory topics messages bytes");
    assertFields(
        "check --data-dir " + directory.resolve("copy"),
        "sound topics messages damage cautions unfinished_write");
    assertThat(sluice("group show t g --json").output())
        .contains(
            "\"policy\":{\"ack_deadline_ms\":30000,\"max_attempts\":0,\"backoff_ms\":1000,\"max_backoff_ms\":300000,\"max_in_flight\":250000,\"max_held\":100000,\"order_by\":\"key\",\"filter\":[{\"name\":\"a\",\"value\":\"1\"}],\"consumer_expiry_ms\":3600000}");
    assertThat(sluice("topic set t --max-count 5 --json").output())
        .contains(
            "\"retention\":{\"max_age_ms\":null,\"max_bytes\":null,\"max_count\":5,\"when_acked\":false,\"discard_unacked\":false,\"compact\":false}");
  }

  private void assertFields(String command, String names) {
    assertThat(sluice(command + " --json").objects())
        .as(command)
        .map(object -> String.join(" ", object.fieldNames()))
        .containsExactly(names);
  }
}
