package io.sluice.broker.clients;

import static io.sluice.broker.clients.StreamClient.STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LettuceTest extends ClientScenarios<LettuceStreamClient> {
  @Override
  LettuceStreamClient open(ClientSettings settings) {
    return new LettuceStreamClient(settings);
  }

  @Test
  void aWriteToAWatchedStreamAbortsTheTransaction() {
    client.redis.watch(STREAM);
    closeLater(connect()).publish("first");
    client.redis.multi();
    client.publish("too late");

    assertThat(client.redis.exec().wasDiscarded()).isTrue();
    assertThat(client.stream().last().body()).isEqualTo("first");
  }
}
