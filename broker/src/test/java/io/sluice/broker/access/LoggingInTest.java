package io.sluice.broker.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.lettuce.core.RedisClient;
import io.sluice.broker.testing.HttpSocket;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.SecuredFixture;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.UserChange;
import io.sluice.producer.Producer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Jedis;

/** Logins over real sockets. */
class LoggingInTest extends SecuredFixture {
  @Test
  void redisClientsLogInAsTheyDoToRedis() {
    addUser("default", Grant.publish("t"), Grant.consume("t"));
    int port = broker.ports().resp();

    try (Jedis jedis = new Jedis("127.0.0.1", port, 30_000)) {
      assertThatThrownBy(() -> jedis.xlen("t")).hasMessageStartingWith("NOAUTH");
      jedis.auth(PASSWORD);
      assertThat(jedis.xlen("t")).isZero();
    }
    try (RedisClient lettuce =
        RedisClient.create("redis://admin:correct%20horse@127.0.0.1:" + port)) {
      assertThat(lettuce.connect().sync().clientList()).contains("user=admin", "resp=3");
    }
  }

  @Test
  void commandsBehindAFirstLoginWaitForItEvenIfTheInputHasEnded() throws IOException {
    RespSocket redis = closeLater(broker.resp());
    String large = "v".repeat(100_000);
    redis.sendRaw(
        RespSocket.encode("AUTH", "admin", "wrong one")
            + RespSocket.encode("XLEN", "t")
            + RespSocket.encode("AUTH", "admin", PASSWORD)
            + RespSocket.encode("XADD", "t", "1-1", "f", large)
            + RespSocket.encode("RESET")
            + RespSocket.encode("HELLO", "3"));
    redis.endInput();

    assertThat(Stream.generate(redis::read).limit(6).map(reply -> reply.split(" ", 2)[0]))
        .containsExactly("-WRONGPASS", "-NOAUTH", "+OK", "'1-1'", "+RESET", "-NOAUTH");
  }

  @Test
  void aProducerWithAWrongPasswordFailsLongBeforeItsDeadline() {
    Producer producer =
        closeLater(
            Producer.builder(broker.url())
                .login("admin", "wrong one")
                .deadline(Duration.ofMinutes(10))
                .connect());

    for (int i = 0; i < 2; i++) {
      assertThat(reasonOf(producer.send("t", new byte[1]))).isEqualTo(Reason.UNAUTHENTICATED);
    }
  }

  @Test
  void aStrangerCannotMakeTheBrokerHoldMuch() {
    RespSocket redis = closeLater(broker.resp());
    redis.sendRaw("*2\r\n$4\r\nECHO\r\n$1000000\r\n" + "x".repeat(20_000));

    assertThat(redis.read()).contains("before the login may take at most 16384 bytes");
  }

  @Test
  void othersAreServedWhileGuessesWaitForTheirHashes() {
    RespSocket working = respAs("admin");
    List<RespSocket> guessers = Stream.generate(() -> closeLater(broker.resp())).limit(12).toList();
    guessers.forEach(guesser -> guesser.send("AUTH nobody guess-" + guessers.indexOf(guesser)));
    working.call("PING");
    working.call("XADD t * f v");

    // The two over the allowance are refused at once. Were hashes made on the loop, all would be
    // done.
    assertThat(failedLogins()).isBetween(2.0, 11.0);
    assertThat(guessers)
        .map(guesser -> guesser.read().split(" ", 2)[0])
        .filteredOn("-WRONGPASS"::equals)
        .hasSize(10);
    assertThat(failedLogins()).isEqualTo(12);
  }

  private double failedLogins() {
    String metrics =
        HttpSocket.ask(
                broker.ports().http(),
                "GET /metrics",
                "",
                "Authorization: " + basic("admin", PASSWORD))
            .body();
    return Double.parseDouble(
        metrics.replaceFirst("(?s).*\nsluice_login_failures_total (\\S+).*", "$1"));
  }

  @Test
  void noSecretIsLoggedRepeatedOrStored() throws IOException {
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    ch.qos.logback.classic.Logger root =
        (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.sluice");
    root.addAppender(log);
    closeLater(() -> root.detachAppender(log));
    String secret = "hunter-hunter";
    admin.users().create("user", UserChange.NONE.withPassword(secret)).join();
    RespSocket redis = respAs("admin");

    List<String> shown =
        List.of(
            redis.call("AUTH admin " + secret),
            redis.call("AUTH " + secret + " user"),
            redis.call("HELLO 2 AUTH admin " + secret),
            redis.call("CONFIG GET *"),
            redis.call("INFO everything"),
            redis.call("CLIENT LIST"),
            admin.users().list().join().toString(),
            HttpSocket.ask(
                    broker.ports().http(), "GET /metrics", "", "Authorization: Basic " + secret)
                .toString(),
            closeLater(Admin.builder(broker.url()).login("admin", secret).connect())
                .listTopics()
                .handle((topics, e) -> e.getMessage())
                .join());

    assertThat(shown.get(shown.size() - 1)).contains("The user name or the password is wrong.");
    assertThat(log.list)
        .map(ILoggingEvent::getFormattedMessage)
        .contains(
            "A login from 127.0.0.1 failed, as admin",
            "A login from 127.0.0.1 failed, as an unknown user");
    broker.stop();
    StringBuilder all = new StringBuilder(shown + " " + log.list);
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file :
          files.filter(Files::isRegularFile).filter(each -> !each.endsWith("ballast")).toList()) {
        all.append(Files.readString(file, ISO_8859_1));
      }
    }
    assertThat(List.of(secret, PASSWORD)).noneMatch(text -> all.indexOf(text) >= 0);
  }
}
