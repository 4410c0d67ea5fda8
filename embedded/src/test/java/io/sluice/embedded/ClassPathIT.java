package io.sluice.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** This runs on the packaged jars, as a user's tests do. */
class ClassPathIT {
  @Test
  void itBringsNoLoggingBackEndOrSettings() throws IOException {
    try (var sluice = EmbeddedSluice.start()) {
      assertThat(Redis.call(sluice.redisPort(), "PING")).isEqualTo("+PONG");
    }
    ClassLoader loader = getClass().getClassLoader();
    assertThat(loader.getResource("logback.xml")).isNull();
    assertThat(loader.getResource("META-INF/services/org.slf4j.spi.SLF4JServiceProvider")).isNull();
  }
}
