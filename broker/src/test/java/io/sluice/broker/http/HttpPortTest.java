package io.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import org.junit.jupiter.api.Test;

class HttpPortTest extends BrokerFixture {
  @Test
  void healthAndReadinessAnswerAndOtherPathsDoNot() {
    assertThat(broker.get("/health").statusCode()).isEqualTo(200);
    assertThat(broker.get("/ready").statusCode()).isEqualTo(200);
    assertThat(broker.get("/other").statusCode()).isEqualTo(404);
  }
}
