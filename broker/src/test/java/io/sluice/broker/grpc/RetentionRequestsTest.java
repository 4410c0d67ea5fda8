package io.sluice.broker.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.v1.Retention;
import io.sluice.v1.SetRetentionRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetentionRequestsTest extends StubsFixture {
  @Test
  void aLimitBeyondTheSignedRangeIsRefused() {
    stubs.publish("v");
    for (Retention.Builder retention :
        List.of(
            Retention.newBuilder().setMaxAgeMs(-1),
            Retention.newBuilder().setMaxBytes(-1),
            Retention.newBuilder().setMaxCount(Long.MIN_VALUE))) {
      SetRetentionRequest request =
          SetRetentionRequest.newBuilder().setTopic("t").setRetention(retention).build();
      assertThat(stubs.ending("sluice.v1.Admin/SetRetention", request).reason())
          .isEqualTo("INVALID_REQUEST");
    }
  }
}
