package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.MessageId;
import io.sluice.client.Policy;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Nack;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The commands that look into topics and groups, and {@code claim}. */
class InspectionCommandsTest extends CommandFixture {
  private static String numbered(int count, String format) {
    return IntStream.range(0, count)
        .mapToObj(i -> format.formatted(i) + "\n")
        .collect(Collectors.joining());
  }

  private List<Message> take(String name, int count) {
    return closeLater(Consumer.builder(broker.url()).name(name).connect())
        .fetch("t", "g", count, Duration.ZERO)
        .join();
  }

  @Test
  void tailGivesTheNewestOfAllPartitionsInOrderAndChangesNothing() {
    sluice("topic set t --partitions 5").rows();
    assertThat(sluice("tail t").rows()).isEmpty();
    sluice("publish t --key-separator :", numbered(3000, "k%1$d:%1$d")).rows();
    List<String> byTime =
        stored("t").stream()
            .sorted(
                Comparator.comparing((Message each) -> each.id().ms())
                    .thenComparing(each -> each.id().seq()))
            .map(Message::valueAsString)
            .toList();

    assertThat(sluice("tail t --all").rows()).hasSize(3000).isEqualTo(byTime);
    assertThat(sluice("tail t").rows()).isEqualTo(byTime.subList(2990, 3000));
    for (int last : new int[] {0, 1, 3, 777, 2999, 3000, 9999}) {
      assertThat(sluice("tail t -n " + last).rows())
          .isEqualTo(byTime.subList(Math.max(0, 3000 - last), 3000));
    }
    sluice("tail missing").assertFails(3, "no topic 'missing'");
    assertThat(sluice("topic list").rows())
        .hasSize(2)
        .last()
        .asString()
        .matches("t 5 3000 0 \\S+k 0 --keep-all");
  }

  @Test
  void listingsCoverEveryTopicAndADeletedOneIsGone() {
    sluice("group set a\033 g").rows();
    sluice("group set b g").rows();

    assertThat(sluice("group list").rows())
        .containsExactly(
            "TOPIC GROUP LAG PENDING HELD DEAD CONSUMERS STATE",
            "a\\x1b g 0 0 0 0 0 active",
            "b g 0 0 0 0 0 active");
    sluice("topic delete a\033").rows();
    assertThat(sluice("topic list --json").objects())
        .map(topic -> topic.getString("topic"))
        .containsExactly("b");
    sluice("topic delete a").assertFails(3, "no topic");
  }

  @Test
  void aTopicSetThatIsRefusedChangesNothing() {
    sluice("topic set t --compact").rows();
    sluice("publish t --key k", "v\n").rows();
    List<String> before = sluice("topic show t").rows();

    sluice("topic set t --dedup-window 5m --keep-all --partitions 2").assertFails(6, "compacted");
    sluice("topic set t --dedup-window 5m --discard-unacked").assertFails(2, "needs --max-age");
    sluice("topic set t --dedup-window 5m --max-age 999999999999d").assertFails(2, "too large");
    assertThat(sluice("topic show t").rows()).isEqualTo(before);
  }

  @Test
  void pendingSaysWhoHasEachMessageAndWhyItWaits() {
    sluice("publish t", numbered(1200, "%d")).rows();
    sluice("group set t g --backoff 1m").rows();
    Message failed = take("ann", 2).get(0);
    closeLater(Consumer.connect(broker.url())).nack(failed, Nack.retry("no\nluck")).join();
    take("bob", 2000);

    Run first = sluice("pending t g --limit 2");
    assertThat(first.rows().get(1)).matches(failed.id() + " waiting - 1 1 - \\d+s no\\\\x0aluck");
    assertThat(first.rows().get(2)).matches("\\S+ in-flight ann 1 0 \\d+m?s \\d+s -");
    assertThat(first.errors()).contains("--from " + stored("t").get(2).id());
    assertThat(sluice("pending t g --all --consumer bob --json").objects()).hasSize(1198);
    assertThat(sluice("pending t g --idle 1h --consumer bob").rows()).hasSize(1);
    sluice("pending t other").assertFails(3, "no group");
  }

  @Test
  void claimMovesWhatItCanAndItsExitCodeTellsOfTheRest() {
    sluice("publish t", "a\nb\nc\n").rows();
    MessageId id = take("ann", 3).get(0).id();

    sluice("claim t g --release").assertFails(2, "--idle");
    sluice("claim t g " + id).assertFails(2, "--release");
    assertThat(sluice("claim t g --to bob --idle 1h " + id).assertFails(6).output())
        .contains("not-idle");
    assertThat(sluice("claim t g --to bob 1-1 " + id).assertFails(3).output())
        .contains("claimed", "not-pending");
    assertThat(sluice("pending t g --consumer bob").rows()).hasSize(2);
    assertThat(sluice("claim t g --dead-letter " + id).rows()).endsWith(id + " dead-letter");
    assertThat(sluice("claim t g --release --idle 1h").rows()).hasSize(1);
    assertThat(sluice("claim t g --release --idle 0").rows()).hasSize(3);
    assertThat(take("cat", 3))
        .map(each -> each.valueAsString() + each.failures())
        .containsExactly("b1", "c1");
  }

  @Test
  void releasingTheFirstOfAKeyBringsBackTheRestInOrder() {
    sluice("publish t --key k", "a\nb\nc\n").rows();
    take("ann", 3);

    assertThat(sluice("claim t g --release --idle 0 --json").objects())
        .map(each -> each.getString("outcome"))
        .containsExactly("released", "taken-back", "taken-back");
    assertThat(sluice("consume t --group g --drain").rows()).containsExactly("a", "b", "c");
  }

  @Test
  void topPutsTheWorstFirstAndGivesRates() {
    sluice("group set t a").rows();
    sluice("group set t z").rows();
    sluice("group pause t z").rows();
    Admin admin = closeLater(Admin.connect(broker.url()));
    Reading before = Reading.of(admin, null);
    sluice("publish t", numbered(100, "%d")).rows();
    sluice("consume t --group a --max 50").rows();

    List<Reading.Row> rows = Reading.of(admin, null).rowsSince(before);
    assertThat(rows)
        .map(row -> row.group().name() + " " + row.status())
        .containsExactly("z paused", "a keeping-up");
    assertThat(rows.get(0).acked()).isZero();
    assertThat(rows.get(1).acked().doubleValue() / rows.get(1).published().doubleValue())
        .isBetween(0.45, 0.55);
    assertThat(sluice("top t --count 2 --interval 100ms").rows())
        .hasSize(9)
        .anyMatch(line -> line.endsWith("topics 1 groups 2 lag 150 pending 0 in 0/s acked 0/s"))
        .noneMatch(line -> line.contains("\033"));
  }

  @Test
  void topSaysWhyAGroupIsBehind() {
    GroupInfo before = group(10, 1, 0, 0, 5);
    assertThat(Reading.statusOf(group(10, 0, 10, 0, 5), before)).isEqualTo("held");
    assertThat(Reading.statusOf(group(10, 0, 10, 1, 5), before)).isEqualTo("retrying");
    assertThat(Reading.statusOf(group(20, 0, 0, 0, 5), before)).isEqualTo("not-consuming");
    assertThat(Reading.statusOf(group(20, 1, 0, 0, 5), before)).isEqualTo("stalled");
    assertThat(Reading.statusOf(group(20, 1, 2, 1, 6), before)).isEqualTo("falling-behind");
    assertThat(Reading.statusOf(group(9, 1, 0, 0, 6), before)).isEqualTo("catching-up");
    assertThat(Reading.statusOf(before, null)).isEqualTo("behind");
  }

  @Test
  void topTellsALimitDeadLettersAndUnclaimedMessagesApart() {
    RespSocket redis = readByADeadWorker();
    redis.call("XNACK t g FAIL IDS 1 1-1");
    redis.call("XGROUP CREATE t capped 0");
    redis.call("XGROUP CREATE t failed 0");
    redis.call("XGROUP CREATE t nobody 0");
    sluice("group set t capped --max-in-flight 1").rows();
    redis.call("XREADGROUP GROUP capped w STREAMS t >");
    redis.call("XREADGROUP GROUP failed w STREAMS t >");
    assertThat(sluice("claim t failed --idle 0 --dead-letter").rows())
        .endsWith("1-1 dead-letter", "1-2 dead-letter");

    assertThat(sluice("top --count 1 --interval 100ms --json").objects())
        .map(row -> row.getString("group") + " " + row.getString("status"))
        .containsExactly(
            "capped at-a-limit", "g unclaimed", "nobody no-consumers", "failed dead-letters");
    assertThat(stored("t.failed.dlq")).hasSize(2);
  }

  @Test
  void withNoPolicyAReleaseIsRefusedAndTheWaysThatItNamesWork() {
    RespSocket redis = readByADeadWorker();

    sluice("claim t g --idle 0 --release").assertFails(6, "--to", "group set");
    assertThat(sluice("pending t g --consumer dead").rows()).hasSize(3);

    assertThat(sluice("claim t g --to alive 1-1").rows()).endsWith("1-1 claimed");
    assertThat(sluice("pending t g --consumer alive --json").objects().get(0).getLong("due_in_ms"))
        .isGreaterThan(Duration.ofHours(11).toMillis());
    assertThat(redis.call("XREADGROUP GROUP g alive STREAMS t 0")).contains("s1");
    sluice("group set t g").rows();
    assertThat(sluice("claim t g --idle 0 --release").rows())
        .endsWith("1-1 released", "1-2 released");
    assertThat(redis.call("XREADGROUP GROUP g alive STREAMS t >")).contains("s1", "s2");
  }

  @Test
  void aClaimThatUsesUpTheLastAttemptSaysSo() {
    sluice("group set t g --max-attempts 1").rows();
    sluice("publish t", "a\nb\nc\n").rows();
    List<Message> taken = take("ann", 3);

    assertThat(sluice("claim t g --dead-letter " + taken.get(0).id()).rows())
        .containsExactly("ID OUTCOME", taken.get(0).id() + " dead-letter");
    assertThat(sluice("claim t g --to bob " + taken.get(1).id()).assertFails(6).output())
        .hasLineCount(2)
        .contains(taken.get(1).id() + "  dead-letter");
    assertThat(sluice("claim t g --release --idle 0").assertFails(6, "last attempt").output())
        .hasLineCount(2)
        .contains(taken.get(2).id() + "  dead-letter");
    assertThat(stored("t.g.dlq")).hasSize(3);
  }

  @Test
  void tailShowsTheFieldsOfAnEntryWithNoValueAndConsumeSaysHowTo() {
    readByADeadWorker().call("XADD t 1-3 value v other o");

    assertThat(sluice("tail t").rows()).containsExactly("sku=s1", "key=k sku=s2 qty=2", "v");
    assertThat(sluice("tail t --show key").rows()).contains("k\tsku=s2 qty=2");
    Run consumed = sluice("consume t --group other --drain");
    assertThat(consumed.output()).isEqualTo("\n\nv\n");
    assertThat(consumed.errors()).hasLineCount(1).contains("1-1", "--json");
  }

  @Test
  void emptyNamesAreListed() {
    RespSocket redis = readByADeadWorker();
    redis.sendRaw(RespSocket.encode("XGROUP", "CREATE", "", "", "0", "MKSTREAM"));
    redis.read();
    redis.sendRaw(RespSocket.encode("XCLAIM", "t", "g", "", "0", "1-1"));
    redis.read();

    assertThat(sluice("topic list --json").objects())
        .map(topic -> topic.getString("topic"))
        .containsExactly("", "t");
    assertThat(sluice("group list").rows()).hasSize(3).contains("- - 0 0 0 0 0 no-policy");
    assertThat(sluice("group show t g").rows()).anyMatch(row -> row.startsWith("- 1 "));
    assertThat(sluice("pending t g").rows().get(1)).startsWith("1-1 in-flight - 2");
    assertThat(sluice("top --count 1 --interval 100ms").rows())
        .anyMatch(row -> row.startsWith("- - keeping-up 0 0"));
  }

  /** Leaves two old entries pending in a group that has no policy. */
  private RespSocket readByADeadWorker() {
    RespSocket redis = closeLater(broker.resp());
    redis.call("XADD t 1-1 sku s1");
    redis.call("XADD t 1-2 key k sku s2 qty 2");
    redis.call("XGROUP CREATE t g 0");
    redis.call("XREADGROUP GROUP g dead STREAMS t >");
    return redis;
  }

  @Test
  void aNarrowScreenLosesWholeColumns() {
    Table table = new Table().row("GROUP", "LAG").row("g", 1000);

    assertThat(table.lines(11)).containsExactly("GROUP  LAG", "g      1000");
    assertThat(table.lines(10)).containsExactly("GROUP", "g");
  }

  /** A group with a policy and a consumer, whose oldest message is a minute old. */
  private static GroupInfo group(long lag, long inFlight, long held, long redelivered, long acked) {
    return new GroupInfo(
        "t",
        "g",
        lag,
        inFlight,
        Duration.ofMinutes(1),
        1,
        List.of(),
        List.of(),
        Optional.of(Policy.EMPTY),
        false,
        inFlight,
        held,
        "",
        0,
        acked + redelivered,
        redelivered,
        acked,
        false);
  }
}
