package io.sluice.broker.clients;

class SpringDataRedisTest extends ClientScenarios<SpringStreamClient> {
  @Override
  SpringStreamClient open(ClientSettings settings) {
    return new SpringStreamClient(settings);
  }
}
