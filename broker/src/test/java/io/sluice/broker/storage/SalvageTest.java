package io.sluice.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.keyspace.Keyspace;
import io.sluice.broker.storage.CheckReport.Loss;
import io.sluice.broker.stream.Delivery;
import io.sluice.broker.stream.EntryId;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.GroupReads;
import io.sluice.broker.stream.Retention;
import io.sluice.broker.stream.Stream;
import io.sluice.broker.testing.ScratchFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SalvageTest extends ScratchFixture {
  private static final Name GROUP = Name.of("g");

  private final DataCheck check = new DataCheck(SteppedBroker.LIMITS, (activity, done, all) -> {});
  private final List<EntryId> ids = new ArrayList<>();
  private SteppedBroker broker;
  private Path data;
  private Path target;

  @BeforeEach
  void start() throws IOException {
    data = directory.resolve("data");
    target = directory.resolve("salvaged");
    broker = new SteppedBroker(data, 1);
  }

  private void publish(String topic, int count) {
    for (int i = 0; i < count; i++) {
      ids.add(broker.append(broker.topic(topic), "message " + ids.size() + "."));
    }
  }

  private Group group(String topic) {
    broker.topic(topic).createGroup(GROUP, EntryId.MIN, 0);
    return Objects.requireNonNull(broker.topic(topic).group(GROUP));
  }

  private void deliver(String topic, String consumer, int count) {
    GroupReads.readNew(
        group(topic), Name.of(consumer), count, Delivery.NEVER_DUE, 0, (entry, times) -> true);
  }

  private static List<String> lossesOf(CheckReport report) {
    return report.losses().values().stream().flatMap(List::stream).map(Loss::toString).toList();
  }

  @Test
  void everyDamagedBlockIsListedUnderTheNameThatItsTopicHasNow() throws IOException {
    broker.run(() -> publish("t", 100));
    broker.checkpoint();
    broker.run(() -> broker.engine.databases().get(0).rename(broker.topic("t"), Name.of("a\n\"é")));
    broker.close();
    Path segment = DataFiles.flipIn(data, "message 1.");
    DataFiles.flipIn(data, "message 50.");

    CheckReport report = check.salvage(data, target);

    assertThat(report.losses().keySet()).extracting(Damage::file).containsExactly(segment, segment);
    assertThat(report.losses().keySet()).extracting(Damage::offset).startsWith(4096L);
    assertThat(lossesOf(report).get(0))
        .isEqualTo(
            "topic \"a\\x0a\\x22\\xc3\\xa9\" lacks 4 messages from "
                + ids.get(0)
                + " to "
                + ids.get(3));
    assertThat(Contents.of(target).topic("a\n\"é").entries()).hasSize(100 - 2 * 4);
  }

  @Test
  void aGroupDoesNotSkipWhatALostFrameDelivered() throws IOException {
    broker.run(() -> publish("t", 6));
    broker.run(() -> deliver("t", "first", 2));
    broker.run(() -> deliver("t", "lost consumer", 2));
    broker.run(
        () -> {
          deliver("t", "lost consumer", 2);
          group("t").release(ids.get(0), 1);
          publish("t", 1);
        });
    broker.close();
    DataFiles.flipIn(data, "lost consumer");

    CheckReport report = check.salvage(data, target);

    Contents saved = Contents.of(target);
    assertThat(saved.topic("t").entries().keySet()).containsExactlyElementsOf(ids);
    assertThat(ids).filteredOn(saved.group("t", "g")::stillGets).isEqualTo(ids.subList(1, 7));
    assertThat(report.cautions()).anyMatch(line -> line.contains("is set back to " + ids.get(1)));
  }

  @Test
  void anIdThatWasDeliveredIsNotUsedAgain() throws IOException {
    broker.run(() -> publish("t", 3));
    broker.run(() -> deliver("t", "c", 3));
    broker.close();
    DataFiles.flipIn(data, "message 0.");

    assertThat(lossesOf(check.salvage(data, target)))
        .containsExactly("topic \"t\" may lack messages");
    assertThat(Contents.of(target).topic("t").lastId()).isEqualTo(ids.get(2));
  }

  @Test
  void aTopicWhoseRenamingWasLostIsSetAsideAndDoesNotExpire() throws IOException {
    Keyspace keyspace = broker.engine.databases().get(0);
    broker.run(() -> publish("t", 3));
    broker.run(() -> keyspace.setExpiry(broker.topic("t"), Long.MAX_VALUE / 2));
    broker.run(() -> keyspace.rename(broker.topic("t"), Name.of("yesterday")));
    broker.run(() -> publish("t", 1));
    broker.close();
    DataFiles.flipIn(data, "yesterday");

    check.salvage(data, target);

    try (SteppedBroker saved = new SteppedBroker(target, 0)) {
      assertThat(Contents.of(saved).topic("t").entries()).containsOnlyKeys(ids.get(3));
      Stream aside = saved.topic("t.salvaged");
      assertThat(aside.length()).isEqualTo(3);
      assertThat(saved.engine.databases().get(0).expiresAtMs(aside)).isEqualTo(Keyspace.NO_EXPIRY);
    }
  }

  @Test
  void retentionDoesNotDeleteWhatALostGroupHadNotAcked() throws IOException {
    broker.run(() -> publish("t", 5));
    broker.run(() -> deliver("t", "lost consumer", 1));
    broker.run(
        () -> {
          broker.topic("t").setRetention(new Retention(0, 0, 1, false, false));
          publish("t", 1);
        });
    broker.close();
    DataFiles.flipIn(data, "lost consumer");

    assertThat(check.salvage(data, target).cautions())
        .anyMatch(line -> line.contains("now keeps everything"));
    try (SteppedBroker saved = new SteppedBroker(target, 0)) {
      saved.advance(5000);
      assertThat(saved.topic("t").length()).isEqualTo(6);
    }
  }

  @Test
  void withoutTheCheckpointTopicsComeBackFromSegmentsAndTheJournal() throws IOException {
    broker.run(() -> publish("t", 102));
    broker.run(() -> deliver("t", "c", 10));
    broker.checkpoint();
    broker.run(() -> publish("t", 5));
    broker.run(() -> deliver("t", "c", 10));
    broker.close();
    Files.delete(data.resolve("checkpoint"));

    CheckReport report = check.salvage(data, target);

    Contents saved = Contents.of(target);
    List<EntryId> expected = new ArrayList<>(ids);
    expected.subList(100, 102).clear(); // They were in the checkpoint itself.
    assertThat(saved.topic("t").entries().keySet()).containsExactlyElementsOf(expected);
    assertThat(saved.group("t", "g").position()).isEqualTo(EntryId.MIN);
    assertThat(lossesOf(report))
        .containsExactly("topic \"t\" may lack messages before " + ids.get(102));
  }

  @Test
  void aRecordThatBreaksOffAmongItsGroupsKeepsItsEntriesAndLaterRecordsAreRead()
      throws IOException {
    broker.run(
        () -> {
          publish("t", 62);
          IntStream.range(0, 60).forEach(i -> deliver("t", "consumer " + i + ".", 1));
          publish("u", 2);
        });
    broker.checkpoint();
    broker.close();
    Path damaged = DataFiles.flipIn(data, "consumer 5.");

    CheckReport report = check.salvage(data, target);

    Contents saved = Contents.of(target);
    assertThat(damaged).hasFileName("checkpoint");
    assertThat(lossesOf(report)).isEmpty();
    assertThat(saved.topic("t").entries()).hasSize(62);
    assertThat(saved.topic("u").entries()).hasSize(2);
    assertThat(saved.group("t", "g").position()).isEqualTo(EntryId.MIN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "journal", "segments"})
  void aNewerFormatIsRefusedAndNotSalvaged(String place) throws IOException {
    broker.run(() -> publish("t", 30));
    broker.checkpoint();
    broker.close();
    Path file = DataFiles.list(data.resolve(place)).get(0);
    DataFiles.setFormatVersion(file, 99);

    assertThatThrownBy(() -> check.salvage(data, target)).hasMessageContaining("format version 99");
    assertThat(target).doesNotExist();
  }

  @Test
  void whatIsNoDataDirectoryOrIsInUseIsAnError() throws IOException {
    assertThatThrownBy(() -> check.check(data)).hasMessageContaining("in use");
    broker.close();
    assertThatThrownBy(() -> check.salvage(data, data.resolve("new")))
        .hasMessageContaining("inside");
    assertThatThrownBy(() -> check.salvage(data, directory)).hasMessageContaining("not an empty");
    assertThatThrownBy(() -> check.check(target)).hasMessageContaining("There is no directory");
    Files.createDirectory(target);
    assertThatThrownBy(() -> check.check(target)).hasMessageContaining("holds no checkpoint");
    assertThat(target).isEmptyDirectory();
  }
}
