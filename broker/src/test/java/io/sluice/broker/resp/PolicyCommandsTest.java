package io.sluice.broker.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.client.Header;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.producer.Producer;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What unchanged Redis workers see of a group that has been given a policy. */
class PolicyCommandsTest extends BrokerFixture {
  private RespSocket redis;
  private Admin admin;

  @BeforeEach
  void fill() {
    redis = closeLater(broker.resp());
    admin = closeLater(Admin.connect(broker.url()));
    redis.call("XGROUP CREATE t g 0 MKSTREAM");
    redis.call("XADD t 1-0 key a");
    redis.call("XADD t 2-0 key a");
    redis.call("XADD t 3-0 key b");
  }

  private void set(Policy changes) {
    admin.setPolicy("t", "g", changes).join();
  }

  private static List<String> ids(String reply) {
    return Pattern.compile("'(\\d+)-0'")
        .matcher(reply)
        .results()
        .map(match -> match.group(1))
        .toList();
  }

  private List<String> read(String consumer) {
    return ids(redis.call("XREADGROUP GROUP g " + consumer + " STREAMS t >"));
  }

  @Test
  void aWorkerGetsOneOfAKeyAtATime() {
    set(Policy.EMPTY);
    assertThat(read("w")).containsExactly("1", "3");
    assertThat(redis.call("XACK t g 2-0")).as("an ack of what was never delivered").isEqualTo(":0");
    assertThat(redis.call("XACKDEL t g IDS 1 2-0")).isEqualTo("[:-1]");
    assertThat(read("w")).isEmpty();
    redis.call("XACK t g 1-0");
    assertThat(read("w")).containsExactly("2");
  }

  @Test
  void aBlockedReadGetsRetriesAndPoisonGoesToDeadLetters() {
    assertThat(ids(redis.call("XREADGROUP GROUP g w COUNT 1 STREAMS t >"))).containsExactly("1");
    set(
        Policy.EMPTY
            .withAckDeadline(Duration.ofMillis(300))
            .withBackoff(Duration.ofMillis(10))
            .withMaxAttempts(2)
            .withFilter(List.of(Header.of("key", "a"))));
    assertThat(ids(redis.call("XREADGROUP GROUP g w BLOCK 0 STREAMS t >"))).containsExactly("1");
    assertThat(ids(redis.call("XREADGROUP GROUP g w BLOCK 0 STREAMS t >"))).containsExactly("2");
    assertThat(redis.call("XRANGE t.g.dlq - + COUNT 1"))
        .contains("'sluice-origin-id' '1-0' 'sluice-attempts' '2'", "'key' 'a'");
  }

  @Test
  void xnackReleasesFailsOrBuries() {
    set(Policy.EMPTY.withBackoff(Duration.ofHours(1)));
    read("w");
    assertThat(redis.call("XNACK t g SILENT IDS 1 1-0")).isEqualTo(":1");
    assertThat(redis.call("XNACK t g FAIL IDS 1 3-0")).isEqualTo(":1");
    assertThat(read("w")).containsExactly("1");
    assertThat(redis.call("XNACK t g FATAL IDS 1 1-0")).isEqualTo(":1");
    assertThat(redis.call("XRANGE t.g.dlq - +")).contains("'sluice-error' 'XNACK FATAL'");
    assertThat(redis.call("XNACK t g SILENT IDS 1 1-0 FORCE")).isEqualTo(":0");
    assertThat(read("w")).containsExactly("2");
  }

  @Test
  void aClaimCostsAnAttemptAndKeepsToOrderAndBackoff() {
    set(Policy.EMPTY.withBackoff(Duration.ofHours(1)).withMaxAttempts(2));
    read("w");
    redis.call("XNACK t g FAIL IDS 1 3-0");
    assertThat(redis.call("XCLAIM t g w 0 1-0 JUSTID"))
        .as("its own, which only extends")
        .isEqualTo("['1-0']");
    assertThat(ids(redis.call("XAUTOCLAIM t g x 0 0"))).containsExactly("0", "1");
    assertThat(redis.call("XCLAIM t g x 0 2-0 FORCE LASTID 9-0")).isEqualTo("[]");
    assertThat(ids(redis.call("XCLAIM t g x 0 3-0")))
        .as("by name, it ends the backoff")
        .containsExactly("3");
    assertThat(redis.call("XCLAIM t g y 0 1-0")).as("its last attempt").isEqualTo("[]");
    assertThat(redis.call("XLEN t.g.dlq")).isEqualTo(":1");
    assertThat(redis.call("XINFO GROUPS t")).contains("'last-delivered-id' '3-0'");
  }

  @Test
  void delconsumerGivesMessagesBack() {
    set(Policy.EMPTY);
    read("w");
    assertThat(redis.call("XGROUP DELCONSUMER t g w")).isEqualTo(":2");
    assertThat(read("x")).containsExactly("1", "3");
  }

  @Test
  void setidForgetsWhatItWillReadAgainAndKeepsTheRest() {
    set(Policy.EMPTY);
    read("w");
    redis.call("XGROUP SETID t g 1-0");
    assertThat(ids(redis.call("XPENDING t g - + 9"))).containsExactly("1");
    assertThat(read("x")).containsExactly("3");
    redis.call("XACK t g 1-0");
    assertThat(read("x")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"XDEL t 1-0", "XTRIM t MINID 2"})
  void deletingAWaitingMessageFreesItsKeyAtOnce(String deletion) {
    set(Policy.EMPTY.withBackoff(Duration.ofHours(1)));
    read("w");
    redis.call("XNACK t g FAIL IDS 1 1-0");
    RespSocket waiting = closeLater(broker.resp());
    waiting.send("XREADGROUP GROUP g x BLOCK 0 STREAMS t >");
    redis.call(deletion);
    assertThat(ids(waiting.read())).containsExactly("2");
    assertThat(redis.call("EXISTS t.g.dlq")).isEqualTo(":0");
  }

  @Test
  void aDeletedMessageInFlightKeepsItsKeyUntilItIsSettled() {
    set(Policy.EMPTY);
    read("w");
    redis.call("XDEL t 1-0");
    assertThat(read("x")).isEmpty();
    redis.call("XNACK t g SILENT IDS 1 1-0");
    assertThat(read("x")).containsExactly("2");
  }

  @Test
  void noackLeavesNothingInFlight() {
    set(Policy.EMPTY);
    assertThat(ids(redis.call("XREADGROUP GROUP g w NOACK STREAMS t >"))).containsExactly("1", "3");
    assertThat(ids(redis.call("XREADGROUP GROUP g w NOACK STREAMS t >"))).containsExactly("2");
    assertThat(redis.call("XPENDING t g")).startsWith("[:0 ");
  }

  @Test
  void aPausedGroupGivesNothingWithOrWithoutAPolicy() {
    admin.pause("t", "g").join();
    assertThat(read("w")).isEmpty();
    broker.restart();
    redis = closeLater(broker.resp());
    redis.send("XREADGROUP GROUP g w BLOCK 0 STREAMS t >");
    assertThat(admin.describeGroup("t", "g").join().lag()).isEqualTo(3);
    admin.resume("t", "g").join();
    assertThat(ids(redis.read())).containsExactly("1", "2", "3");
  }

  @Test
  void aPolicyGoesOnlyOnceNothingIsPending() {
    set(Policy.EMPTY);
    read("w");
    assertThatThrownBy(() -> admin.removePolicy("t", "g").join())
        .hasMessageContaining("has 3 messages pending");
    admin.seekToStart("t", "g").join();
    admin.removePolicy("t", "g").join();
    assertThat(read("w")).containsExactly("1", "2", "3");
  }

  @Test
  void noStreamIsMadeWhereNoConsumerWouldLook() {
    admin.createTopic("wide", 2).join();
    for (String command :
        List.of(
            "XADD wide * f v", "XGROUP CREATE wide g 0 MKSTREAM", "RENAME t wide", "COPY t wide")) {
      assertThat(redis.call(command))
          .isEqualTo("-ERR Topic 'wide' has partitions. Use the keys 'wide:0' to 'wide:1'.");
    }
    closeLater(Producer.connect(broker.url()))
        .send(OutgoingMessage.of("t", "v").withDelay(Duration.ofHours(1)))
        .join();
    assertThat(redis.call("XADD t.delayed * f v"))
        .startsWith("-ERR 't.delayed' holds delayed messages.");
  }
}
