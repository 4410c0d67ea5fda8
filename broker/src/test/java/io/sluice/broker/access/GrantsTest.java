package io.sluice.broker.access;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.cli.Security;
import io.sluice.broker.testing.HttpSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.SecuredFixture;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.OutgoingMessage;
import io.sluice.client.Policy;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.TopicInfo;
import io.sluice.client.TopicSettings;
import io.sluice.client.UserChange;
import io.sluice.client.UserInfo;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import io.sluice.producer.Producer;
import java.io.EOFException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a grant covers besides its own name, and what happens when users change. */
class GrantsTest extends SecuredFixture {
  @Test
  void aTopicsGrantCoversItsPartitionsAndDelayedMessagesAndNoOtherGrantDoes() {
    admin.createTopic("orders", TopicSettings.DEFAULT.withPartitions(2)).join();
    closeLater(Producer.connect(urlOf("admin")))
        .send(OutgoingMessage.of("orders", "later").withDelay(Duration.ofDays(1)))
        .join();
    respAs("admin").call("XADD orders:7 1-1 f v");
    addUser("user", Grant.consume("orders"));

    assertThat(keysOf("user")).containsExactly("orders.delayed", "orders:0", "orders:1");
    assertThat(respAs("user").call("XRANGE orders.delayed - +")).contains("later");

    regrant("user", Grant.admin("orders:*"), Grant.admin("orders.*"));
    assertThat(keysOf("user")).containsExactly("orders:7");
    assertThat(adminAs("user").listTopics().join())
        .map(TopicInfo::name)
        .containsExactly("orders:7");
    RespSocket redis = respAs("user");
    assertThat(redis.call("RENAME orders:7 orders:1")).startsWith("-NOPERM");
    redis.call("SELECT 1");
    redis.call("XADD orders:1 1-1 f v");
    assertThat(redis.call("COPY orders:1 orders:1 DB 0 REPLACE")).startsWith("-NOPERM");
  }

  private List<String> keysOf(String user) {
    return Arrays.stream(respAs(user).call("KEYS *").split("[\\[\\]' ]+"))
        .filter(key -> !key.isEmpty())
        .sorted()
        .toList();
  }

  @Test
  void deadLettersAreReadByTheirTopicsConsumersAndCannotBeForged() {
    addUser("user", Grant.consume("orders"));
    admin.setPolicy("orders", "billing", Policy.EMPTY.withMaxAttempts(1)).join();
    respAs("admin").call("XADD orders * value poison");
    Consumer consumer = closeLater(Consumer.connect(urlOf("user")));
    consumer.nack(consumer.fetch("orders", "billing", 1, Duration.ZERO).join()).join();

    RespSocket redis = respAs("user");
    eventually(() -> assertThat(redis.call("XRANGE orders.billing.dlq - +")).contains("poison"));
    assertThat(redis.call("XADD orders.billing.dlq * f v")).startsWith("-NOPERM");
    assertThat(redis.call("XRANGE orders.eu.billing.dlq - +")).startsWith("-NOPERM");

    regrant("user", Grant.publish("orders.*"));
    RespSocket publisher = respAs("user");
    assertThat(publisher.call("XADD orders.billing.dlq * f v")).startsWith("-NOPERM");
    assertThat(publisher.call("XRANGE orders.billing.dlq - +")).startsWith("-NOPERM");
    assertThat(publisher.call("XADD orders.dlq 1-1 f v")).isEqualTo("'1-1'");

    regrant("user", Grant.consume("*.dlq"));
    assertThat(respAs("user").call("XRANGE orders.billing.dlq - +")).contains("poison");
  }

  @Test
  void deadLettersCannotBeForgedByTheirAdminOrAheadOfTheirGroup() {
    admin.createTopic("orders").join();
    addUser("user", Grant.admin("*.dlq"));
    RespSocket redis = respAs("user");
    redis.call("XADD own.dlq * f v");

    assertThat(
            List.of(
                "XADD orders.later.dlq * f v",
                "XADD orders.later.dlq MAXLEN 9 * f v",
                "COPY own.dlq orders.later.dlq",
                "RENAME own.dlq orders.later.dlq",
                "RENAMENX own.dlq orders.later.dlq"))
        .allMatch(command -> redis.call(command).startsWith("-NOPERM"));
    assertThat(redis.call("XTRIM orders.later.dlq MAXLEN 0")).isEqualTo(":0");
    regrant("user", Grant.admin("orders"));
    assertThat(respAs("user").call("XADD orders.later.dlq 1-1 f v")).isEqualTo("'1-1'");
  }

  @Test
  void deadLettersThatCouldBeAnotherTopicsNeedTheirOwnGrant() {
    addUser("user", Grant.consume("orders.eu"), Grant.consume("a" + ".a".repeat(16)));
    RespSocket redis = respAs("user");
    assertThat(redis.call("XLEN orders.eu.billing.dlq")).isEqualTo(":0");
    assertThat(redis.call("XLEN a" + ".a".repeat(16) + ".g.dlq")).startsWith("-NOPERM");

    admin.createTopic("orders").join();
    assertThat(redis.call("XLEN orders.eu.billing.dlq")).startsWith("-NOPERM");

    admin.users().change("user", granting(Grant.consume("orders.eu.*.dlq"))).join();
    assertThat(redis.call("XLEN orders.eu.billing.dlq")).isEqualTo(":0");
  }

  @Test
  void aReadIsCheckedOnTheKeysThatItReadsWhateverItsOtherNamesAre() {
    respAs("admin").call("XGROUP CREATE secret streams 0 MKSTREAM");
    addUser("user", Grant.consume("streams"));
    RespSocket redis = respAs("user");
    redis.call("MULTI");

    for (String options :
        List.of(
            "GROUP streams streams",
            "COUNT 9 GROUP streams streams",
            "NOACK GROUP streams streams COUNT 1")) {
      assertThat(redis.call("XREADGROUP " + options + " STREAMS secret >"))
          .contains("NOPERM", "'secret'");
    }
  }

  @Test
  void aWaitingReadGetsNothingFromAKeyThatHasBecomeAnotherTopics() {
    addUser("user", Grant.consume("pay:*"));
    RespSocket blocked = respAs("user");
    blocked.send("XREAD BLOCK 0 STREAMS pay:1 0");
    RespSocket redis = respAs("admin");
    eventually(() -> assertThat(redis.call("CLIENT LIST")).contains("flags=b"));

    admin.createTopic("pay", 2).join();
    redis.call("XADD pay:1 * f v");

    assertThat(blocked.read()).startsWith("-NOPERM");
  }

  @Test
  void aConsumerMayCreateAGroupButNotChooseItsPolicy() {
    admin.createTopic("t").join();
    addUser("user", Grant.consume("t"));

    assertThat(reasonOf(adminAs("user").createGroup("t", "plain"))).isNull();
    assertThat(
            HttpSocket.ask(
                    broker.ports().http(),
                    "POST /api/Admin/CreateGroup",
                    "{'topic':'t','group':'g','policy':{'maxAttempts':1}}".replace('\'', '"'),
                    "Authorization: " + basic("user", PASSWORD))
                .body())
        .contains("lacks the admin right");
  }

  @Test
  void listingsPageThroughJustWhatTheUserMaySee() {
    RespSocket redis = respAs("admin");
    List<String> visible = new ArrayList<>();
    for (int i = 1000; i < 2200; i++) {
      for (String group : i % 3 == 0 ? List.of("a", "b") : List.of("a")) {
        redis.send(
            "XGROUP CREATE t%d.%s %s 0 MKSTREAM"
                .formatted(i, i % 2 == 0 ? "ours" : "theirs", group));
        if (i % 2 == 0) {
          visible.add("t" + i + ".ours " + group);
        }
      }
    }
    IntStream.range(0, 1600).forEach(i -> assertThat(redis.read()).isEqualTo("+OK"));
    addUser("user", Grant.monitor("*.ours"));

    assertThat(adminAs("user").listGroups().join())
        .map(group -> group.topic() + " " + group.name())
        .isEqualTo(visible);
    assertThat(adminAs("user").listTopics().join()).hasSize(600);
    assertThat(admin.listGroups().join()).hasSize(1600);
  }

  @Test
  void losingAGrantEndsReadersThatWait() {
    addUser("user", Grant.consume("t"), Grant.consume("kept"));
    Consumer consumer = closeLater(Consumer.connect(urlOf("user")));
    BlockingQueue<String> seen = new LinkedBlockingQueue<>();
    Subscription lost = consumer.subscribe("t", "g", message -> seen.add("t"));
    consumer.subscribe("kept", "g", message -> seen.add("kept"));
    CompletableFuture<?> fetch = consumer.fetch("t", "h", 1, Duration.ofMinutes(1));
    RespSocket blocked = respAs("user");
    blocked.send("XREAD BLOCK 0 STREAMS t $");
    RespSocket redis = respAs("admin");
    eventually(() -> assertThat(admin.listGroups().join()).hasSize(3));
    eventually(
        () -> assertThat(redis.call("CLIENT LIST")).containsPattern("flags=b .* user=user "));

    admin.users().change("user", UserChange.NONE.revoke(Grant.consume("t"))).join();
    redis.call("XADD t * value v");
    redis.call("XADD kept * value v");

    assertThatThrownBy(blocked::read).hasCauseInstanceOf(EOFException.class);
    assertThat(reasonOf(fetch)).isEqualTo(Reason.PERMISSION_DENIED);
    assertThatThrownBy(lost::awaitStop).hasMessageContaining("lacks the consume right on 't'");
    eventually(() -> assertThat(seen).containsExactly("kept"));
  }

  @Test
  void aNewGrantReachesOpenConnectionsAndANewPasswordClosesThem() {
    addUser("user");
    RespSocket redis = respAs("user");
    Admin client = adminAs("user");
    assertThat(redis.call("XLEN t"))
        .isEqualTo("-NOPERM User 'user' lacks the monitor right on 't'.");

    admin.users().change("user", granting(Grant.monitor("t"))).join();
    assertThat(redis.call("XLEN t")).isEqualTo(":0");
    assertThat(client.users().whoAmI().join().grants()).containsExactly(Grant.monitor("t"));

    admin.users().change("user", UserChange.NONE.withPassword("another one")).join();
    assertThatThrownBy(redis::read).hasCauseInstanceOf(EOFException.class);
    assertThat(reasonOf(client.listTopics())).isEqualTo(Reason.UNAUTHENTICATED);
  }

  @Test
  void badChangesAreRefusedAndUsersOutliveARestart() {
    addUser("user", Grant.publish("a*"), Grant.consume("b"));
    addUser("gone");
    admin.users().delete("gone").join();
    List<UserInfo> before = admin.users().list().join();
    UserChange valid = UserChange.NONE.withNoPassword();

    assertThat(reasonOf(admin.users().delete("admin"))).isEqualTo(Reason.CONFLICT);
    assertThat(reasonOf(admin.users().change("admin", UserChange.NONE.revokeAll())))
        .isEqualTo(Reason.CONFLICT);
    assertThat(reasonOf(admin.users().create("user", valid))).isEqualTo(Reason.USER_EXISTS);
    assertThat(reasonOf(admin.users().change("gone", valid))).isEqualTo(Reason.USER_NOT_FOUND);
    assertThat(
            List.of(
                admin.users().create("a b", valid),
                admin.users().create("new", UserChange.NONE),
                admin.users().create("new", UserChange.NONE.withPassword("short")),
                admin.users().create("new", UserChange.NONE.withPassword("long enough\n")),
                admin.users().change("user", valid.revoke(Grant.publish("ab")))))
        .allMatch(call -> reasonOf(call) == Reason.INVALID_REQUEST);

    broker.restartWith(Security.DEFAULT);
    assertThat(admin.users().list().join()).isEqualTo(before).hasSize(2);
    assertThat(respAs("user").call("XADD ab 1-1 f v")).isEqualTo("'1-1'");
  }
}
