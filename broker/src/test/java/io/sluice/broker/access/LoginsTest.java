package io.sluice.broker.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.engine.OfflineState;
import io.sluice.broker.testing.MemoryBlocks;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.sluice.broker.user.PasswordHash;
import io.sluice.broker.user.User;
import io.sluice.broker.user.Users;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The limits on guessing, with a clock and a hashing thread that the test moves by hand. */
class LoginsTest {
  private static final String RIGHT = "correct horse";
  private static final PasswordHash QUICK_HASH = Passwords.hash(RIGHT, 1);
  private static final Peer HERE = new Peer("192.0.2.1", false, null);
  private static final Peer THERE = new Peer("192.0.2.2", false, null);

  private final Users users = new OfflineState(new MemoryBlocks(1024)).state().users();
  private final Queue<Runnable> offLoop = new ArrayDeque<>();
  private long nowMs = 1_000_000;
  private int hashes;

  private final Logins logins =
      new Logins(
          users,
          () -> nowMs,
          new HashQueue.OffLoop() {
            @Override
            public <T> Future<T> run(Callable<T> task) {
              Promise<T> result = Promise.promise();
              offLoop.add(
                  () -> {
                    hashes++;
                    try {
                      result.complete(task.call());
                    } catch (Exception e) {
                      throw new IllegalStateException(e);
                    }
                  });
              return result.future();
            }
          });

  @BeforeEach
  void addUsers() {
    IntStream.range(0, 20).forEach(i -> users.put(new User("u" + i, QUICK_HASH, List.of())));
  }

  /** Returns the refusal's code, or null. */
  private ErrorCode attempt(Peer peer, String user, String password) {
    Future<Login> outcome = logins.withPassword(peer, user, password);
    finishHashes();
    return outcome.succeeded() ? null : ((BrokerException) outcome.cause()).code();
  }

  private void finishHashes() {
    while (!offLoop.isEmpty()) {
      offLoop.remove().run();
    }
  }

  @Test
  void manyClientsOfOneUserCostOneHash() {
    List<Future<Login>> all =
        IntStream.range(0, 5000).mapToObj(i -> logins.withPassword(HERE, "u0", RIGHT)).toList();
    finishHashes();

    assertThat(all).allMatch(Future::succeeded);
    assertThat(logins.withPassword(THERE, "u0", RIGHT).succeeded()).isTrue();
    assertThat(hashes).isOne();
  }

  @Test
  void afterTenGuessesEvenTheRightPasswordWaitsButOnlyForThatUserAndAddress() {
    assertThat(attempt(HERE, "u0", RIGHT)).isNull();
    for (int i = 0; i < 10; i++) {
      assertThat(attempt(HERE, "u0", "guess " + i)).isEqualTo(ErrorCode.UNAUTHENTICATED);
    }

    assertThat(attempt(HERE, "u0", RIGHT)).isEqualTo(ErrorCode.TOO_MANY_LOGINS);
    assertThat(attempt(HERE, "u1", RIGHT)).isNull();
    assertThat(attempt(THERE, "u0", RIGHT)).isNull();
    nowMs += 5_000;
    assertThat(attempt(HERE, "u0", RIGHT)).isNull();
    assertThat(attempt(HERE, "u0", "guess 10")).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(attempt(HERE, "u0", "guess 11")).isEqualTo(ErrorCode.TOO_MANY_LOGINS);
    assertThat(logins.failures()).isEqualTo(13);

    nowMs -= 900_000;
    assertThat(attempt(HERE, "u0", RIGHT)).isEqualTo(ErrorCode.TOO_MANY_LOGINS);
    nowMs += 5_000;
    assertThat(attempt(HERE, "u0", RIGHT)).isNull();
  }

  @Test
  void repeatingAnOldPasswordLocksNobodyOut() {
    for (int i = 0; i < 1000; i++) {
      assertThat(attempt(HERE, "u0", "the next one")).isEqualTo(ErrorCode.UNAUTHENTICATED);
      logins.userChanged("u1");
    }
    assertThat(hashes).isOne();
    assertThat(attempt(HERE, "u0", RIGHT)).isNull();

    users.put(new User("u0", Passwords.hash("the next one", 1), List.of()));
    logins.userChanged("u0");
    assertThat(attempt(HERE, "u0", "the next one")).isNull();
    assertThat(attempt(HERE, "u0", RIGHT)).isEqualTo(ErrorCode.UNAUTHENTICATED);
  }

  @Test
  void aFloodIsBoundedAndDelaysAnotherAddressByTwoHashes() {
    assertThat(attempt(HERE, "u19", RIGHT)).isNull();
    for (int i = 0; i < 10_000; i++) {
      logins.withPassword(HERE, "u" + i % 15, "guess " + i);
    }
    Future<Login> other = logins.withPassword(THERE, "u0", RIGHT);
    IntStream.range(0, 3).forEach(i -> offLoop.remove().run());

    assertThat(other.succeeded()).isTrue();
    assertThat(attempt(HERE, "u19", RIGHT)).as("a password that is known already").isNull();
    assertThat(hashes).isEqualTo(102);
    IntStream.range(0, 10).forEach(i -> attempt(HERE, "u19", "unchecked guess " + i));
    assertThat(attempt(HERE, "u19", RIGHT)).isEqualTo(ErrorCode.TOO_MANY_LOGINS);
  }

  @Test
  void aUserWhoIsDeletedDuringTheHashDoesNotGetIn() {
    Future<Login> outcome = logins.withPassword(HERE, "u0", RIGHT);
    users.remove("u0");
    logins.userChanged("u0");
    finishHashes();

    assertThat(outcome.failed()).isTrue();
  }

  @Test
  void nothingButThePasswordItselfIsRight() {
    users.put(new User("certified", null, List.of()));

    assertThat(attempt(HERE, "u0", RIGHT + "\0")).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(attempt(HERE, "u0", "")).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(attempt(HERE, "certified", "")).isEqualTo(ErrorCode.UNAUTHENTICATED);
    assertThat(logins.withoutPassword(HERE)).isNull();
  }

  @Test
  void oneIpv6NetworkIsOneAddress() {
    assertThat(Stream.of("2001:db8:0:1::1", "2001:db8:0:1:a:b:c:d", "2001:db8:0:2::1", "192.0.2.1"))
        .map(host -> Peer.of(SocketAddress.inetSocketAddress(1, host), null).address())
        .containsExactly(
            "2001:db8:0:1::/64", "2001:db8:0:1::/64", "2001:db8:0:2::/64", "192.0.2.1");
  }
}
