package io.sluice.broker.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import org.junit.jupiter.api.Test;

class RedissonTest extends ClientScenarios<RedissonStreamClient> {
  @Override
  RedissonStreamClient open(ClientSettings settings) {
    return new RedissonStreamClient(settings);
  }

  @Test
  void measuresRenamesAndDeletesAStream() {
    RespSocket observer = closeLater(broker.resp());
    publish(3);
    assertThat(client.stream.sizeInMemory()).isPositive();

    client.stream.rename("archive");
    assertThat(observer.call("XLEN archive")).isEqualTo(":3");
    assertThat(client.stream.isExists()).isTrue();

    assertThat(client.stream.delete()).isTrue();
    assertThat(observer.call("DBSIZE")).isEqualTo(":0");
  }
}
