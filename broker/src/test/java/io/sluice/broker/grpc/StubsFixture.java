package io.sluice.broker.grpc;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.Group;
import org.junit.jupiter.api.BeforeEach;

/**
 * A broker with bare stubs on it. Unless a test says otherwise, the topic is "t" and the group "g".
 */
abstract class StubsFixture extends BrokerFixture {
  Stubs stubs;

  @BeforeEach
  void connect() {
    stubs = closeLater(new Stubs(broker.ports().grpc()));
  }

  Group group() {
    return stubs.admin(
        admin ->
            admin.describeGroup(
                DescribeGroupRequest.newBuilder().setTopic("t").setGroup("g").build()));
  }
}
