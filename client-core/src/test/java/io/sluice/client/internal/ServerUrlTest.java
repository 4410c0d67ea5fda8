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
        "sluices://localhost",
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
  void aPasswordIsNeverRepeated() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServerUrl.parse("sluice://me:secret@host"))
        .withMessageNotContaining("secret");
  }
}
