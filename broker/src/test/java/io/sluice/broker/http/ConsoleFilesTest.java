package io.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConsoleFilesTest extends BrokerFixture {
  @Test
  void everyFileIsServedUnderThePolicyAndNoOtherIs() throws IOException {
    List<Path> files;
    try (Stream<Path> listing = Files.list(Path.of("src/main/resources/console"))) {
      files = listing.toList();
    }
    assertThat(ConsoleFiles.paths()).hasSameSizeAs(files);
    for (Path file : files) {
      HttpResponse<String> reply =
          broker.get(file.endsWith("index.html") ? "/" : "/console/" + file.getFileName());
      assertThat(reply.body()).isEqualTo(Files.readString(file));
      assertThat(reply.headers().firstValue("Content-Security-Policy").orElseThrow())
          .contains("default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for");
    }
    assertThat(broker.get("/console/../logback.xml").statusCode()).isEqualTo(404);
  }
}
