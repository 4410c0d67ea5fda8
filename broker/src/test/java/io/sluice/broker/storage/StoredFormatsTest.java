package io.sluice.broker.storage;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.testing.RespSocket;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.testing.TestBroker;
import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.Header;
import io.sluice.client.MessageId;
import io.sluice.client.Retention;
import io.sluice.client.TopicInfo;
import io.sluice.consumer.Consumer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Data that an earlier version wrote must open whole. The stored directories never change. */
class StoredFormatsTest extends ScratchFixture {
  private static final Path SAMPLES = Path.of("src/test/resources/formats");

  private TestBroker open(String sample) throws IOException {
    DataFiles.copy(SAMPLES.resolve(sample), directory);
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

  @Test
  void formatOnesCheckpointAndSegmentsOpen() throws IOException {
    TestBroker broker = open("1-segments");
    RespSocket redis = closeLater(broker.resp());
    Admin admin = closeLater(Admin.connect(broker.url()));

    assertThat(redis.call("XRANGE log - +"))
        .isEqualTo(
            IntStream.rangeClosed(4, 206)
                .filter(i -> !Set.of(50, 51, 100, 203).contains(i))
                .mapToObj(
                    i ->
                        "['%d-1' ['value' 'v%d'%s]]"
                            .formatted(i, i, i % 7 == 0 ? " 'trace' 't'" : ""))
                .collect(Collectors.joining(" ", "[", "]")));
    assertThat(broker.metric("block_reads_total")).isPositive();
    assertThat(redis.call("XPENDING log workers - + 9"))
        .matches("\\[\\['4-1' 'ann' :\\d+ :1] \\['6-1' 'bob' :\\d+ :2] \\['7-1' '' :-1 :1]]");
    assertThat(admin.describeGroup("log", "workers").join().lag()).isEqualTo(194);
    assertThat(redis.call("XINFO STREAM log"))
        .contains(
            "'max-deleted-entry-id' '203-1' 'entries-added' :206",
            "'idmp-duration' :60 'idmp-maxsize' :7",
            "'iids-added' :1");
    assertThat(redis.call("PEXPIRETIME log")).isEqualTo(":9000000000000");
    assertThat(admin.listTopics().join())
        .map(TopicInfo::retention)
        .containsExactly(
            Retention.KEEP_ALL.withWhenAcked(true),
            Retention.KEEP_ALL.withMaxCount(1000).withMaxBytes(1 << 20));
    assertThat(redis.call("XRANGE events - +")).endsWith("['value' 'e']]]");
    redis.call("SELECT 5");
    assertThat(redis.call("XRANGE small - +")).isEqualTo("[['1-1' ['f' 'v']]]");
  }

  /** Database 0 is in the checkpoint, and the same history is in the journal for database 1. */
  @ParameterizedTest
  @ValueSource(strings = {"/0", "/1"})
  void formatOnesPoliciesAndPartitionsOpen(String database) throws IOException {
    String url = open("1-policies").url() + database;
    Admin admin = closeLater(Admin.connect(url));
    Consumer consumer = closeLater(Consumer.connect(url));

    assertThat(admin.listTopics().join())
        .map(TopicInfo::name)
        .containsExactly("t", "t.delayed", "t.g.dlq");
    // The delayed message falls due in 2028.
    eventually(
        () ->
            assertThat(admin.describeTopic("t").join())
                .matches(topic -> topic.messages() + topic.delayed() == 12));
    GroupInfo group = admin.describeGroup("t", "g").join();
    assertThat(group.paused()).isTrue();
    assertThat(group.policy().orElseThrow().maxAttempts()).hasValue(7);
    assertThat(group.policy().orElseThrow().filter()).hasValue(List.of(Header.of("land", "de")));
    assertThat(consumer.listPending("t", "g", MessageId.START, 99).join().items())
        .hasSize(9)
        .anyMatch(each -> each.failures() == 1);
    admin.resume("t", "g").join();
    // The topic has lost v2, and the group has its own copy from a redrive.
    assertThat(consumer.fetch("t", "g", 99, Duration.ZERO).join())
        .filteredOn(message -> "k2".equals(message.keyAsString()))
        .map(message -> message.valueAsString() + "#" + message.attempt())
        .containsExactly("v2#1", "v6#2", "v10#2");
  }

  /** The journal adds "shop" to the checkpoint's users, and deletes one of them. */
  @Test
  void formatOnesUsersOpenWithTheirPasswords() throws IOException {
    String url = open("1-users").url();
    Admin admin = closeLater(Admin.builder(url).login("admin", "in the checkpoint").connect());
    Admin shop = closeLater(Admin.builder(url).login("shop", "in the journal é").connect());

    assertThat(admin.users().list().join())
        .map(user -> user.name() + " " + user.hasPassword() + " " + user.grants())
        .containsExactly(
            "admin true [admin:*]",
            "certified false [monitor:*]",
            "shop true [publish:orders, consume:stock.*]");
    assertThat(shop.users().whoAmI().join().name()).isEqualTo("shop");
  }

  /** The checkpoint has "used" as a copy too, and the journal publishes to it. */
  @Test
  void formatOnesMarksOfAnImportOpen() throws IOException {
    DataFiles.copy(SAMPLES.resolve("1-imports"), directory);

    assertThat(
            closeLater(new SteppedBroker(directory, 0))
                .engine
                .databases()
                .get(0)
                .streams()
                .values())
        .map(stream -> stream.key() + " " + stream.origin())
        .containsExactly("checkpointed old:6379/0", "journaled old:6379/0", "used ");
  }

  @Test
  void aSalvageKeepsTheUsersThatItCanRead() throws IOException {
    Path damaged = Files.createDirectory(directory.resolve("damaged"));
    DataFiles.copy(SAMPLES.resolve("1-users"), damaged);
    Files.write(damaged.resolve("checkpoint"), new byte[0]);
    Path saved = directory.resolve("saved");

    new DataCheck(StorageLimits.of(1 << 30, 1L << 40), (activity, done, total) -> {})
        .salvage(damaged, saved);

    RespSocket redis = closeLater(closeLater(new TestBroker(saved)).resp());
    assertThat(redis.call("PING")).startsWith("-NOAUTH");
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "journal"})
  void aNewerFormatIsRefusedAndLeftAsItIs(String part) throws IOException {
    DataFiles.copy(SAMPLES.resolve("1-segments"), directory);
    Files.write(directory.resolve("segments/0123456789abcdef.segment"), new byte[1]);
    Path file = DataFiles.list(directory.resolve(part)).get(0);
    DataFiles.setFormatVersion(file, 2);
    Map<Path, ByteBuffer> before = DataFiles.read(directory);

    assertThatThrownBy(() -> new TestBroker(directory))
        .hasMessage(
            file + " has format version 2, and this broker reads version 1. Use a newer broker.");
    assertThat(DataFiles.read(directory)).isEqualTo(before);
  }
}
