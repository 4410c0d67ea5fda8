package io.sluice.broker.access;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.cli.Broker;
import io.sluice.broker.storage.Fsync;
import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.UserChange;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Subscription;
import java.io.EOFException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A broker with no users, and its way to having some. */
class FirstUserTest extends BrokerFixture {
  @Test
  void theFirstUserMustBeAnAdminAndEndsAnonymousAccess() {
    Admin anonymous = closeLater(Admin.connect(broker.url()));
    Admin prepared = closeLater(Admin.builder(broker.url()).login("root", "long enough").connect());
    RespSocket redis = closeLater(broker.resp());
    Subscription subscription =
        closeLater(Consumer.connect(broker.url())).subscribe("t", "g", message -> {});
    eventually(() -> assertThat(prepared.listTopics().join()).hasSize(1));
    assertThat(redis.call("XLEN t")).isEqualTo(":0");
    UserChange user = UserChange.NONE.withPassword("long enough");

    assertThatThrownBy(anonymous.users().create("root", user.grant(Grant.admin("t")))::join)
        .hasMessageContaining("The first user needs the admin right on '*'");
    anonymous.users().create("root", user.grant(Grant.admin("*"))).join();

    assertThatThrownBy(redis::read).hasCauseInstanceOf(EOFException.class);
    assertThatThrownBy(subscription::awaitStop).hasMessageContaining("needs a login");
    assertThatThrownBy(anonymous.listTopics()::join).hasMessageContaining("needs a login");
    assertThat(prepared.listTopics().join()).hasSize(1);
  }

  @Test
  void itDoesNotListenBeyondLoopbackWhetherOrNotItHasData() {
    broker.stop();
    for (Path data : List.of(directory.resolve("data"), directory.resolve("new"))) {
      Broker.Settings settings =
          new Broker.Settings(data, "0.0.0.0", new Broker.Ports(0, 0, 0), 1 << 30, Fsync.ALWAYS);

      assertThatThrownBy(() -> Broker.start(settings, failure -> {}))
          .hasMessageContaining("--admin-password-file");
    }
    assertThat(directory.resolve("new")).doesNotExist();
  }
}
