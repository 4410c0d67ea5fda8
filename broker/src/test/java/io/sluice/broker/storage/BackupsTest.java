package io.sluice.broker.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.disk.SimulatedDisk;
import io.sluice.broker.engine.Backup;
import io.sluice.broker.engine.SteppedBroker;
import io.sluice.broker.testing.ScratchFixture;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupsTest extends ScratchFixture {
  private final DataCheck check = new DataCheck(SteppedBroker.LIMITS, (activity, done, all) -> {});
  private SteppedBroker broker;
  private Path segments;
  private Path copy;

  private final class Client implements Backup.Receiver {
    final List<Backup.Chunk> chunks = new ArrayList<>();
    final List<BrokerException> failures = new ArrayList<>();
    final Backup backup = broker.engine.beginBackup(this);

    @Override
    public void onChunk(Backup.Chunk chunk) {
      chunks.add(chunk);
    }

    @Override
    public void onFailed(BrokerException failure) {
      failures.add(failure);
    }

    void readToTheEnd() {
      for (int i = 0; i < 100; i++) {
        backup.readNext();
        broker.advance(1);
      }
    }

    Contents save() throws IOException {
      readToTheEnd();
      try (BackupTarget target = new BackupTarget(copy)) {
        for (Backup.Chunk chunk : chunks) {
          target.write(chunk.path(), chunk.bytes());
        }
        assertThat(target.bytes()).isEqualTo(chunks.get(0).totalBytes());
        target.finish(check);
      }
      return Contents.of(copy);
    }
  }

  @BeforeEach
  void start() throws IOException {
    segments = directory.resolve("data/segments");
    copy = directory.resolve("copy");
    broker = closeLater(new SteppedBroker(directory.resolve("data"), 1));
    broker.run(
        () ->
            IntStream.range(0, 100).forEach(i -> broker.append(broker.topic("t"), "message " + i)));
  }

  private Client begin() {
    Client client = new Client();
    broker.advance(200);
    return client;
  }

  private void deleteEverything() {
    broker.run(() -> broker.engine.databases().get(0).clear());
    broker.checkpoint();
  }

  @Test
  void aCopyOutlivesTheDeletionOfItsDataAndThenLetsGoOfIt() throws IOException {
    Contents before = Contents.of(broker);
    Client client = begin();
    deleteEverything();

    assertThat(client.save()).isEqualTo(before);
    broker.checkpoint();
    assertThat(segments).isEmptyDirectory();
  }

  @Test
  void aClientThatStallsLosesItsPins() {
    Client client = begin();
    deleteEverything();
    broker.advance(Backups.PATIENCE_MS - 1000);
    assertThat(segments).isNotEmptyDirectory();

    broker.advance(2000);
    assertThat(client.failures).singleElement().asString().contains("took nothing for 60 seconds");
    assertThat(segments).isEmptyDirectory();
  }

  @Test
  void onlyAFewRunAtOnce() throws IOException {
    Client first = begin();
    begin();
    assertThatThrownBy(this::begin).hasMessageContaining("2 backups are under way");

    first.backup.close();
    assertThat(begin().save()).isEqualTo(Contents.of(broker));
  }

  @Test
  void aFileThatCannotBeReadFailsTheBackupAndNotTheBroker() throws IOException {
    Client client = begin();
    Files.delete(DataFiles.list(segments).get(0));
    client.readToTheEnd();

    assertThat(client.failures)
        .extracting(BrokerException::code)
        .containsExactly(ErrorCode.DATA_DAMAGED);
  }

  @Test
  void aDiskWithNoRoomForTheCheckpointSaysSo() throws IOException {
    SimulatedDisk disk = new SimulatedDisk(new Random(1), 64 << 20);
    broker = closeLater(new SteppedBroker(disk.root().resolve("data"), 1));
    broker.run(() -> broker.append(broker.topic("t"), "x".repeat(5000)));
    disk.setForeignBytes(64 << 20);

    assertThat(begin().failures)
        .extracting(BrokerException::code)
        .containsExactly(ErrorCode.DISK_FULL);
    disk.setForeignBytes(0);
    assertThat(begin().save()).isEqualTo(Contents.of(broker));
  }

  @Test
  void aCopyOfDamagedDataIsNotKept() throws IOException {
    broker.checkpoint();
    DataFiles.flipIn(segments, "message 7");

    assertThatThrownBy(begin()::save).hasMessageContaining("The copy fails its check");
    assertThat(copy).doesNotExist();
  }

  @Test
  void anUnfinishedCopyIsRefusedByBrokerAndCheck() throws IOException {
    Backup.Chunk first = begin().chunks.get(0);
    closeLater(new BackupTarget(copy)).write(first.path(), first.bytes());

    assertThatThrownBy(() -> DataDirectory.open(copy)).hasMessageContaining("has not finished");
    assertThatThrownBy(() -> check.check(copy)).hasMessageContaining("has not finished");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../checkpoint", "lock", "segments/../x", "checkpoint\n"})
  void onlyTheFilesOfADataDirectoryAreWritten(String path) throws IOException {
    BackupTarget target = closeLater(new BackupTarget(copy));

    assertThatThrownBy(() -> target.write(path, ByteBuffer.allocate(1)))
        .hasMessageContaining("no data directory has");
  }
}
