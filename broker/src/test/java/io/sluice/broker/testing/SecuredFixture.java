package io.sluice.broker.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.access.Passwords;
import io.sluice.broker.cli.Security;
import io.sluice.broker.user.PasswordHash;
import io.sluice.client.Admin;
import io.sluice.client.Grant;
import io.sluice.client.SluiceException;
import io.sluice.client.SluiceException.Reason;
import io.sluice.client.UserChange;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.BeforeEach;

/**
 * A broker with the user "admin", and ways to add others. Each user's password is {@link
 * #PASSWORD}.
 */
public abstract class SecuredFixture extends BrokerFixture {
  protected static final String PASSWORD = "correct horse";

  private static final PasswordHash HASH = Passwords.hash(PASSWORD);

  protected Admin admin;

  @BeforeEach
  void secure() {
    broker.restartWith(new Security(HASH, false, List.of(), null));
    admin = adminAs("admin");
  }

  protected void addUser(String name, Grant... grants) {
    admin.users().create(name, granting(grants).withPassword(PASSWORD)).join();
  }

  protected static UserChange granting(Grant... grants) {
    UserChange change = UserChange.NONE;
    for (Grant grant : grants) {
      change = change.grant(grant);
    }
    return change;
  }

  /** Gives a user just these grants, which is quicker than making another. */
  protected void regrant(String name, Grant... grants) {
    admin.users().change(name, granting(grants).revokeAll()).join();
  }

  protected String urlOf(String user) {
    return broker.url().replace("://", "://" + user + ":" + PASSWORD + "@");
  }

  protected Admin adminAs(String user) {
    return closeLater(Admin.connect(urlOf(user)));
  }

  protected RespSocket respAs(String user) {
    RespSocket socket = closeLater(broker.resp());
    assertThat(socket.callWith("AUTH", user, PASSWORD)).isEqualTo("+OK");
    return socket;
  }

  protected static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Returns why a call failed, or null if it did not. */
  protected static Reason reasonOf(CompletableFuture<?> call) {
    return call.handle(
            (result, e) ->
                e == null
                    ? null
                    : ((SluiceException) (e instanceof CompletionException ? e.getCause() : e))
                        .reason())
        .join();
  }
}
