package io.sluice.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class WorkspaceTest {
  @TempDir Path root;

  @Test
  void stopsItsProcessesAndDeletesItsFiles() throws Exception {
    ChildProcess sleeper;
    try (Workspace workspace = Workspace.create(root)) {
      Files.writeString(workspace.newDirectory("server").resolve("data"), "x");
      sleeper = workspace.start("sleeper", List.of("sleep", "60"));
    }
    assertThatThrownBy(sleeper::requireAlive).hasMessageContaining("sleeper exited");
    assertThat(root.resolve("bench/target")).isEmptyDirectory();
  }

  @Test
  void showsTheLogOfAProcessThatFails() throws Exception {
    try (Workspace workspace = Workspace.create(root)) {
      ChildProcess broken = workspace.start("broken", List.of("sh", "-c", "echo no disk; exit 3"));
      assertThatThrownBy(broken::awaitSuccess)
          .hasMessage("broken exited with status 3. The log of broken ends:\nno disk");
    }
  }
}
