package io.sluice.broker.parity;

import io.sluice.broker.testing.RedisServer;
import io.sluice.broker.testing.ScratchFixture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Proves that the recorded replies are Redis's. */
@Tag("external")
class RecordingsTest extends ScratchFixture {
  @TestFactory
  Stream<DynamicTest> redisGivesTheRecordedReplies() throws Exception {
    return Replay.ofEveryTranscript(
        closeLater(new RedisServer(directory)).port(), /* isRedis= */ true);
  }
}
