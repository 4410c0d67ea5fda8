package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.ScratchFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How {@code bin/sluice} chooses the memory, and its archive of classes. */
class LauncherIT extends ScratchFixture {
  private Program start(ProcessBuilder command) {
    return closeLater(new Program(directory, command));
  }

  /** Runs a line of bash beside the launcher's functions, and returns what it prints. */
  private String evaluate(String line) {
    String script = "set -euo pipefail; source \"$0\"; " + line;
    String functions = Launcher.CHECKOUT.resolve("bin/memory.sh").toString();
    return start(new ProcessBuilder("bash", "-c", script, functions)).succeeded().strip();
  }

  private String chosenMib(String arguments) {
    return evaluate("SLUICE_MEMORY=700m; choose_memory " + arguments + "; echo $memory_mib");
  }

  private String cgroupLimitMib(String membership) throws IOException {
    write("membership", membership);
    return evaluate("limit_mib=9999; lower_to_cgroup_limit membership fs; echo $limit_mib");
  }

  private void write(String file, String line) throws IOException {
    Files.createDirectories(directory.resolve(file).getParent());
    Files.writeString(directory.resolve(file), line + "\n");
  }

  @Test
  void sizesAreReadAsPeopleTypeThem() {
    assertThat(List.of("512m", "512M", "512MiB", "512mb", "0512m", "0.5g"))
        .allSatisfy(size -> assertThat(chosenMib("--memory " + size)).isEqualTo("512"));
    assertThat(chosenMib("--memory=1.5g")).isEqualTo("1536");
    assertThat(chosenMib("--bind ::1 --memory 2GB")).isEqualTo("2048");
    assertThat(chosenMib("--bind ::1")).isEqualTo("700");
  }

  @Test
  void theConfigFileGivesTheSizeThatTheBrokerReadsInIt() throws IOException {
    for (String text :
        List.of(
            "\uFEFFmemory=600m\r",
            "# memory = 1g\r\n\tmemory = 600m  # or 2g\r",
            "bind=a\rmemory = '600m' ",
            "memory = \"600m\" # x")) {
      write("a file", text);
      assertThat(evaluate("choose_memory --config 'a file'; echo $memory_mib")).isEqualTo("600");
      assertThat(new ConfigFile(directory.resolve("a file"), Settings.keys()).get("memory").value())
          .isEqualTo("600m");
    }
    assertThat(evaluate("SLUICE_CONFIG='a file'; choose_memory; echo $memory_mib"))
        .isEqualTo("600");
    assertThat(chosenMib("--config='a file'")).isEqualTo("700");
    write("bad", "\nmemory = lots");
    start(Launcher.serve("--config bad")).assertFails(2, "bad, line 2", "is not a size");
  }

  @Test
  void anyOtherSizeIsOneLine() {
    for (String size :
        List.of("", "512", "lots", "-1g", "1,5g", "1g\n2", "99999999999999999999g")) {
      start(Launcher.serve("--memory=" + size)).assertFails(2, "is not a size");
    }
    start(Launcher.serve("--memory 383m")).assertFails(2, "not from 384m");
    start(Launcher.serve("--memory")).assertFails(2, "--memory");
  }

  @Test
  void theLowestLimitOfTheCgroupAndItsParentsCounts() throws IOException {
    write("fs/a/b/memory.max", "max");
    write("fs/a/memory.max", "1073741824");
    write("fs/memory/memory.limit_in_bytes", "9223372036854771712");
    write("fs/memory/c/memory.limit_in_bytes", "536870912");

    assertThat(cgroupLimitMib("0::/a/b")).isEqualTo("1024");
    assertThat(cgroupLimitMib("5:cpu:/a\n4:memory:/c\n0::/")).isEqualTo("512");
    assertThat(cgroupLimitMib("4:memory:/")).isEqualTo("9999");
    write("fs/memory.max", "2147483648");
    assertThat(cgroupLimitMib("0::/not/mounted/here")).isEqualTo("2048");
  }

  @Test
  void theDefaultIsMostOfAContainerOrHalfOfAMachine() {
    String machine = "read_machine_mib() { machine_mib=8000; }; lower_to_cgroup_limit() { %s; }; ";
    String choose = "default_memory; echo $memory_mib";

    assertThat(evaluate(machine.formatted(":") + choose)).isEqualTo("4000");
    assertThat(evaluate(machine.formatted("limit_mib=1024") + choose)).isEqualTo("960");
  }

  @Test
  void aBoundThatTheJvmWouldNotKeepIsRefused() {
    start(Program.command(Program.SLUICE_JAR, "serve --memory 512m"))
        .assertFails(2, "--memory 512m cannot be kept", "bin/sluice");

    ProcessBuilder overridden = Launcher.serve("--memory 512m");
    overridden.environment().put("SLUICE_JAVA_OPTS", "-Xmx1g");
    start(overridden).assertFails(2, "too large for 512 MiB");
  }

  @Test
  void classesComeFromTheArchiveAndABadOneIsIgnored() throws IOException {
    ProcessBuilder logged = Launcher.command("--version");
    logged.environment().put("SLUICE_JAVA_OPTS", "-Xlog:class+load");
    assertThat(start(logged).succeeded()).contains("cli.Main source: shared objects file");

    Path archive;
    try (Stream<Path> files = Files.walk(Launcher.CHECKOUT)) {
      archive = files.filter(file -> file.toString().endsWith(".jsa")).findAny().orElseThrow();
    }
    Files.delete(archive);
    closeLater(() -> Files.delete(archive));
    Files.writeString(archive, "rubbish".repeat(999));
    Program version = start(Launcher.command("--version"));
    assertThat(version.succeeded()).startsWith("sluice ");
    assertThat(version.errors()).isEmpty();
  }
}
