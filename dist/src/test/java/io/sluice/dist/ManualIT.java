package io.sluice.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The README and the docs: their Java compiles, their commands run, and their links lead somewhere.
 */
class ManualIT {
  private static final String NAME = System.getProperty("archive.name");
  private static final Pattern SERVE = Pattern.compile("(?m)(^|&& )(?:bin/)?sluice serve\\b");

  @TempDir static Path installed;

  @BeforeAll
  static void unpack() throws Exception {
    String archive = Path.of("target", NAME + ".tar.gz").toString();
    assertThat(
            new ProcessBuilder("tar", "-xzf", archive, "-C", installed.toString())
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void theJavaCompiles(@TempDir Path work) throws IOException {
    List<String> snippets =
        Page.all().stream().flatMap(page -> page.snippets("java").stream()).toList();
    String methods =
        IntStream.range(0, snippets.size())
            .mapToObj(
                i ->
                    snippets.get(i).startsWith("class ")
                        ? snippets.get(i)
                        : "void snippet%d() throws Exception {%n%s}".formatted(i, snippets.get(i)))
            .collect(Collectors.joining("\n"));
    Path source =
        Files.writeString(
            work.resolve("Surroundings.java"),
            resource("Surroundings.java.txt").replace("/* SNIPPETS */", methods));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, "-proc:none", "-encoding", "UTF-8", source.toString());

    assertThat(snippets).hasSizeGreaterThan(10);
    assertThat(status).as(errors.toString(UTF_8)).isZero();
  }

  static Stream<Page> pagesWithCommands() throws IOException {
    return Page.all().stream().filter(page -> !page.snippets("sh").isEmpty());
  }

  /** In order, from the archive, with free ports in place of the default ones. */
  @Tag("external")
  @ParameterizedTest(name = "{0}")
  @MethodSource("pagesWithCommands")
  void theCommandsRun(Page page, @TempDir Path work) throws Exception {
    List<String> ports = freePorts();
    String commands =
        String.join("\n", page.snippets("sh"))
            .replaceAll("(sluices?://(?:[^@\\s]+@)?localhost)(?!:)", "$1:7400")
            .replace(":7400", ":" + ports.get(0))
            .replace(":7401", ":" + ports.get(2));
    boolean startsItsOwn =
        commands
            .lines()
            .filter(line -> line.contains("sluice "))
            .findFirst()
            .filter(SERVE.asPredicate())
            .isPresent();
    String start = startsItsOwn ? "" : "start_broker_with_orders\n";
    Path bin = Files.createSymbolicLink(work.resolve("bin"), installed.resolve(NAME + "/bin"));
    Path log = work.resolve("page.log");
    ProcessBuilder shell =
        new ProcessBuilder(
            "bash",
            "-c",
            resource("page-prelude.sh")
                + start
                + SERVE.matcher(commands).replaceAll("$1start_broker"));
    Map<String, String> variables = shell.environment();
    variables.keySet().removeIf(name -> name.startsWith("SLUICE_"));
    variables.putAll(
        Map.of(
            "PATH", bin + ":" + System.getenv("PATH"),
            "HOME", work.toString(),
            "JAVA_HOME", System.getProperty("java.home"),
            "SLUICE_SERVER", "sluice://127.0.0.1:" + ports.get(0),
            "SLUICE_GRPC_PORT", ports.get(0),
            "SLUICE_RESP_PORT", ports.get(1),
            "SLUICE_HTTP_PORT", ports.get(2)));

    Process process =
        shell
            .directory(work.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    process.getOutputStream().close();
    if (!process.waitFor(2, TimeUnit.MINUTES)) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }

    Files.delete(bin); // JUnit warns of each link that it has to clear away.
    assertThat(process.waitFor()).as(Files.readString(log)).isZero();
  }

  @Test
  void everyLinkLeadsSomewhereAndTheReadmeListsEveryPage() throws IOException {
    List<Page> pages = Page.all();
    for (Page page : pages) {
      for (String link : page.links()) {
        if (!link.startsWith("https://")) {
          String[] parts = link.split("#", 2);
          Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
          assertThat(target).as("%s in %s", link, page).exists();
          if (parts.length == 2) {
            assertThat(new Page(target, Files.readString(target)).anchors())
                .as("%s in %s", link, page)
                .contains(parts[1]);
          }
        }
      }
    }
    assertThat(pages.get(0).links())
        .containsAll(pages.stream().skip(1).map(page -> "docs/" + page).toList());
  }

  private static List<String> freePorts() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket grpc = new ServerSocket(0, 1, loopback);
        ServerSocket resp = new ServerSocket(0, 1, loopback);
        ServerSocket http = new ServerSocket(0, 1, loopback)) {
      return Stream.of(grpc, resp, http)
          .map(socket -> String.valueOf(socket.getLocalPort()))
          .toList();
    }
  }

  private static String resource(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources", name));
  }
}
