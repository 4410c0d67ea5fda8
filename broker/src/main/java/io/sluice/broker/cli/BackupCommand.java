package io.sluice.broker.cli;

import io.sluice.broker.storage.BackupTarget;
import io.sluice.broker.storage.CheckReport;
import io.sluice.broker.storage.Progress;
import io.sluice.client.internal.BackupClient;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code sluice backup}. */
@Command(
    name = "backup",
    description = {
      "Copies a running broker's data to a new data directory, and verifies the copy.",
      "It holds everything that was confirmed before the command began."
    })
final class BackupCommand implements Runnable {
  @Mixin final ServerOption server = new ServerOption();

  @Parameters(paramLabel = "DIR", description = "Where the copy goes. It must be missing or empty.")
  Path directory = Path.of("");

  @Override
  public void run() {
    String summary;
    try (BackupClient client = server.client(BackupClient.Builder::new).connect();
        ProgressLine progress = new ProgressLine()) {
      ServerOption.requireBroker(client.ping());
      summary = copy(client, progress);
    } catch (IOException e) {
      throw Failure.to("write the backup to " + directory, e);
    }
    System.out.println(summary);
  }

  private String copy(BackupClient client, Progress progress) throws IOException {
    try (BackupTarget target = new BackupTarget(directory)) {
      client.download(
          (path, bytes, totalBytes) -> {
            target.write(path, bytes);
            progress.update("Copying", target.bytes(), totalBytes);
          });
      CheckReport report = target.finish(CheckCommand.newCheck(progress));
      return "Copied %s (%s) to %s, and verified the copy."
          .formatted(report.contents(), ProgressLine.size(target.bytes()), directory);
    }
  }
}
