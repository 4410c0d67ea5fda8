package io.sluice.broker.parity;

import io.sluice.broker.testing.BrokerFixture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Holds Sluice to replies recorded from Redis, with no Redis at hand. */
class RecordedRepliesTest extends BrokerFixture {
  @TestFactory
  Stream<DynamicTest> sluiceGivesTheRecordedReplies() throws Exception {
    return Replay.ofEveryTranscript(broker.ports().resp(), /* isRedis= */ false);
  }
}
