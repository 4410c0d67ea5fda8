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
  private record Copy(CheckReport report, long bytes) {}

  @Mixin final ServerOption server = new ServerOption();
  @Mixin final OutputOption output = new OutputOption();

  @Parameters(paramLabel = "DIR", description = "Where the copy goes. It must be missing or empty.")
  Path directory = Path.of("");

  @Override
  public void run() {
    Copy copy;
    try (BackupClient client = server.client(BackupClient.Builder::new).connect();
        ProgressLine progress = new ProgressLine()) {
      ServerOption.requireBroker(client.ping());
      copy = copy(client, progress);
    } catch (IOException e) {
      throw Failure.to("write the backup to " + directory, e);
    }
    if (output.json) {
      output.show(
          new Layout<Copy>()
              .jsonOnly("directory", each -> directory)
              .jsonOnly("topics", each -> each.report().topics())
              .jsonOnly("messages", each -> each.report().messages())
              .jsonOnly("bytes", Copy::bytes),
          copy);
    } else {
      System.out.printf(
          "Copied %s (%s) to %s, and verified the copy.%n",
          copy.report().contents(), ProgressLine.size(copy.bytes()), directory);
    }
  }

  private Copy copy(BackupClient client, Progress progress) throws IOException {
    try (BackupTarget target = new BackupTarget(directory)) {
      client.download(
          (path, bytes, totalBytes) -> {
            target.write(path, bytes);
            progress.update("Copying", target.bytes(), totalBytes);
          });
      CheckReport report = target.finish(CheckCommand.newCheck(progress));
      return new Copy(report, target.bytes());
    }
  }
}
