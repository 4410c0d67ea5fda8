package io.sluice.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The archive as a user has it: far from the checkout, in a path with spaces, behind a link. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ArchiveIT {
  private static final String NAME = System.getProperty("archive.name");
  private static final Pattern READY = Pattern.compile("gRPC (\\d+), RESP \\d+, HTTP (\\d+)");

  @TempDir Path home;

  @BeforeEach
  void unpack() throws Exception {
    run(
        """
        mkdir 'my programs' && tar -xzf "$ARCHIVE" -C 'my programs'
        ln -s "$PWD/my programs/$NAME/bin/sluice" sluice
        """);
  }

  @Test
  void theMainJobRunsFromAReadOnlyInstall() throws Exception {
    run("chmod -R a-w 'my programs'");
    Process broker = start("exec ./sluice serve --grpc-port 0 --resp-port 0 --http-port 0");
    try {
      Matcher ports = awaitReady(broker);
      String consumed =
          run(
              """
              export SLUICE_SERVER=sluice://127.0.0.1:%s
              printf 'one\\ntwo\\nthree\\n' | ./sluice publish orders 2>/dev/null
              ./sluice consume orders --group billing --max 2
              """
                  .formatted(ports.group(1)));
      assertThat(consumed).isEqualTo("one\ntwo\n");
      URI metrics = URI.create("http://127.0.0.1:" + ports.group(2) + "/metrics");
      try (InputStream page = metrics.toURL().openStream()) {
        assertThat(new String(page.readAllBytes(), UTF_8))
            .containsPattern("(?m)^sluice_group_lag_messages\\{.*billing.*} 1(\\.0)?$");
      }
      assertThat(home.resolve("data/journal")).isDirectory();
    } finally {
      broker.destroyForcibly().waitFor();
      run("chmod -R u+w 'my programs'");
    }
  }

  @Test
  void itHasTheDocsAndNothingThatNeedsACheckout() throws Exception {
    Path top = home.resolve("my programs").resolve(NAME);
    assertThat(top.resolve("LICENSE")).isNotEmptyFile();
    assertThat(top.resolve("README.md")).isNotEmptyFile();
    assertThat(top.resolve("docs/install.md")).isNotEmptyFile();
    assertThat(run("tar -tzf \"$ARCHIVE\"").lines())
        .allMatch(file -> file.startsWith(NAME + "/"))
        .noneMatch(file -> file.matches(".*/(bench|fuzz|pom\\.xml|junit[^/]*)"));
  }

  @Test
  void itHasJustTheLibrariesThatTheBrokerWasTestedWith() throws Exception {
    Path top = home.resolve("my programs").resolve(NAME);
    try (JarFile jar = new JarFile(top.resolve("sluice.jar").toFile());
        Stream<Path> libraries = Files.list(top.resolve("lib"))) {
      String named = jar.getManifest().getMainAttributes().getValue("Class-Path");
      assertThat(libraries.map(file -> top.relativize(file).toString()))
          .containsExactlyInAnyOrder(named.split(" "));
    }
  }

  @Test
  void aMissingOrOldJavaIsOneLine() throws Exception {
    assertRefusesJava("Cannot find");

    Path java = Files.createDirectories(home.resolve("jre/bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'No runtime is present.' >&2\nexit 1\n");
    run("chmod +x jre/bin/java");
    assertRefusesJava("does not run as Java");

    Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2\n");
    assertRefusesJava("is Java 8.");

    Files.writeString(home.resolve("jre/release"), "JAVA_VERSION=\"11.0.22\"\n");
    assertRefusesJava("is Java 11.");
  }

  private void assertRefusesJava(String words) throws Exception {
    assertThat(run("! JAVA_HOME=$PWD/jre ./sluice --version"))
        .startsWith("sluice: ")
        .hasLineCount(1)
        .contains(words, "Java 17 or later");
  }

  private static Matcher awaitReady(Process broker) throws IOException {
    BufferedReader lines = broker.inputReader(UTF_8);
    StringBuilder said = new StringBuilder();
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      Matcher ready = READY.matcher(line);
      if (ready.find()) {
        return ready;
      }
      said.append(line).append('\n');
    }
    throw new AssertionError("The broker ended. It said: " + said);
  }

  private String run(String script) throws Exception {
    Process process = start(script);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("The exit code. It said: %s", output).isZero();
    return output;
  }

  private Process start(String script) throws IOException {
    ProcessBuilder shell = new ProcessBuilder("bash", "-e", "-o", "pipefail", "-c", script);
    shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
    shell.environment().put("NAME", NAME);
    shell.environment().put("ARCHIVE", Path.of("target", NAME + ".tar.gz").toAbsolutePath() + "");
    return shell.directory(home.toFile()).redirectErrorStream(true).start();
  }
}
