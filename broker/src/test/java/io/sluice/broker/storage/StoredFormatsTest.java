package io.sluice.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.TopicInfo;
import io.sluice.consumer.Consumer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Data that an earlier version wrote must open whole. The stored directories never change. */
class StoredFormatsTest extends ScratchFixture {
  private static final String JOURNAL = "journal/00000000000000000001.journal";

  private TestBroker open(String sample) throws IOException {
    Files.createDirectories(directory.resolve("journal"));
    Files.copy(Path.of("src/test/resources/formats", sample, JOURNAL), directory.resolve(JOURNAL));
    return closeLater(new TestBroker(directory));
  }

  @Test
  void formatOnesRecordsAboutKeysOpen() throws IOException {
    RespSocket redis = closeLater(open("1-keys").resp());

    assertThat(redis.call("INFO keyspace"))
        .contains("db0:keys=1,expires=0,")
        .doesNotContain("db2:");
    assertThat(redis.call("XLEN new")).isEqualTo(":1");
    redis.call("SELECT 15");
    assertThat(redis.call("PEXPIRETIME copy")).isEqualTo(":9000000000000");
    assertThat(redis.call("XPENDING copy g")).isEqualTo("[:1 '1-1' '1-1' [['ann' '1']]]");
    assertThat(redis.call("XINFO STREAM copy"))
        .contains("'idmp-duration' :60 'idmp-maxsize' :7", "'iids-added' :1 'iids-duplicates' :1");
  }

  @Test
  void formatOneOpens() throws IOException {
    TestBroker broker = open("1");
    RespSocket redis = closeLater(broker.resp());
    Admin admin = closeLater(Admin.connect(broker.url()));

    assertThat(admin.listTopics().join()).map(TopicInfo::name).containsExactly("events", "jobs");
    assertThat(admin.listGroups("jobs").join()).map(GroupInfo::name).containsExactly("workers");
    assertThat(redis.call("XRANGE jobs - 2")).isEqualTo("[['2-1' ['value' 'v2']]]");
    assertThat(redis.call("XRANGE jobs 6 +"))
        .isEqualTo("[['6-1' ['key' 'k' 'value' 'v6' 'trace' 't']]]");
    assertThat(redis.call("XPENDING jobs workers")).isEqualTo("[:2 '3-1' '4-1' [['ann' '1']]]");
    assertThat(redis.call("XLEN events")).isEqualTo(":2");
    assertThat(
            closeLater(Consumer.connect(broker.url()))
                .fetch("jobs", "workers", 9, Duration.ZERO)
                .join())
        .map(message -> message.valueAsString() + "#" + message.attempt())
        .containsExactly("v4#2", "v5#1", "v6#1");
  }
}
