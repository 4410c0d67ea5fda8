package io.sluice.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerUrlTest {
  @Test
  void hostsMayHavePortsAndBeListed() {
    assertThat(ServerUrl.parse(" sluice://a,broker_2.example:1,[::1]:65535/\r\n").servers())
        .map(server -> server.host() + " " + server.port())
        .containsExactly("a 7400", "broker_2.example 1", "::1 65535");
  }

  @Test
  void thePathIsTheDatabase() {
    assertThat(ServerUrl.parse("sluice://a").database()).isZero();
    assertThat(ServerUrl.parse("sluice://a:1,b/15").database()).isEqualTo(15);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "localhost:7400",
        "redis://localhost",
        "sluice://user@localhost",
        "sluice://user:100%@localhost",
        "sluice://",
        "sluice://a,",
        "sluice://a:0",
        "sluice://a:65536",
        "sluice://a:port",
        "sluice://a/16",
        "sluice://a/orders",
        "sluice://a?tls=true"
      })
  void whatItWouldHaveToIgnoreIsRefused(String url) {
    assertThatIllegalArgumentException().isThrownBy(() -> ServerUrl.parse(url));
  }

  @Test
  void aLoginMayHoldAnyCharacter() {
    ServerUrl url = ServerUrl.parse("sluices://ops%40eu:a+b:c/d@e%25%C3%A9@host/2");

    assertThat(url.tls()).isTrue();
    assertThat(url.credentials()).isEqualTo(new Credentials("ops@eu", "a+b:c/d@e%é"));
    assertThat(url.servers()).singleElement().hasToString("host:7400");
    assertThat(url.database()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sluice://me:secret@host:x",
        "sluice://me:%secret@host",
        "sluice://secret@host",
        "sluice://me:secret"
      })
  void aPasswordIsNeverRepeated(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServerUrl.parse(url))
        .withMessageNotContaining("secret")
        .withNoCause();
    assertThat(ServerUrl.parse("sluice://me:secret@host").toString()).doesNotContain("secret");
  }
}
