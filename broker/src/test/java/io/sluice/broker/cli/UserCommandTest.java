package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UserCommandTest extends CommandFixture {
  private static final String PASSWORD = "correct horse";

  private void logIn(String user, String password) throws IOException {
    environment.put("SLUICE_USER", user);
    environment.put(
        "SLUICE_PASSWORD_FILE", Files.writeString(directory.resolve(user), password).toString());
  }

  private void addAdmin() throws IOException {
    assertThat(
            sluice("user add root --admin * --new-password-file -", "\uFEFF" + PASSWORD + "\r\n")
                .rows())
        .containsExactly("user root", "has-password yes", "grants admin:*");
    logIn("root", PASSWORD);
  }

  @Test
  void theFirstUserClosesTheBrokerAndGrantsLimitTheNext() throws IOException {
    assertThat(sluice("user whoami").errors()).contains("no users");
    sluice("user add ann --publish t --no-password").assertFails(6, "admin");
    addAdmin();
    JsonObject ann =
        sluice("user add ann --publish a* --publish b --generate-password --json").objects().get(0);

    String annsUrl = broker.url().replace("//", "//ann:" + ann.getString("password") + "@");
    assertThat(sluice("user whoami --server " + annsUrl).rows())
        .as("A flag beats variables")
        .contains("user ann");
    logIn("ann", ann.getString("password"));
    assertThat(sluice("user whoami").rows())
        .containsExactly("user ann", "has-password yes", "grants publish:a*", "grants publish:b");
    sluice("publish apples", "v\n").rows();
    assertThat(sluice("publish cherries", "v\n").exitCode()).isEqualTo(4);
    sluice("tail apples").assertFails(4, "consume");
    sluice("user list").assertFails(4, "admin");
    logIn("ann", "not the password");
    Run wrong = sluice("topic list");
    assertThat(wrong.exitCode()).isEqualTo(4);
    assertThat(wrong.errors()).doesNotContain("not the password", "gRPC port");
    environment.clear();
    sluice("topic list").assertFails(4);
  }

  @Test
  void grantsAreGivenAndRevokedAllAtOnce() throws IOException {
    addAdmin();
    sluice("user add ann --no-password --consume a:b --monitor *").rows();

    sluice("user set ann --publish x --revoke consume:other").assertFails(2, "other");
    assertThat(sluice("user set ann --revoke consume:a:b --publish y").rows())
        .containsExactly("user ann", "has-password no", "grants monitor:*", "grants publish:y");
    sluice("user set ann --revoke-all --admin z").rows();
    assertThat(sluice("user list").rows())
        .containsExactly("USER PASSWORD GRANTS", "ann no admin:z", "root yes admin:*");
    assertThat(sluice("user show ann --json").rows())
        .containsExactly(
            "{\"user\":\"ann\",\"has_password\":false,\"grants\":[{\"right\":\"admin\",\"pattern\":\"z\"}]}");
    sluice("user add ann --no-password").assertFails(6, "ann");
    sluice("user delete root").assertFails(6);
    sluice("user delete ann").rows();
    sluice("user show ann").assertFails(3, "no user 'ann'");
    sluice("user set ann --monitor *").assertFails(3, "ann");
  }

  @Test
  void aMistakeNeverRepeatsAPassword() {
    Map.of(
            "user add ann hunter22", "too many arguments",
            "user add ann --password hunter22", "no option --password",
            "user add ann --password=hunter22", "no option --password",
            "user add ann -phunter22", "no option -p",
            "user add ann --no-password --generate-password", "only one of",
            "user add ann --new-password-file -", "8",
            "user set ann", "Give a grant",
            "user set ann --revoke orders", "RIGHT:PATTERN")
        .forEach(
            (line, words) ->
                assertThat(sluice(line, "hunter2").assertFails(2, words).errors())
                    .doesNotContain("hunter2"));

    assertThat(sluice("user list --json").objects()).isEmpty();
  }
}
