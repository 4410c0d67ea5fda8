package io.sluice.broker.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.storage.Fsync;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.ParseResult;

/** Flags, variables and the config file, and what is said of mistakes in them. */
class SettingsTest extends CommandFixture {
  private String secretUrl() {
    return broker.url().replace("//", "//ann:hunter22@");
  }

  private Path config(String text) {
    try {
      return Files.writeString(directory.resolve("sluice.conf"), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ServeCommand serve(String arguments) {
    ParseResult parsed =
        Main.commandLine().parseArgs(("serve " + arguments).split(" ")).subcommand();
    Settings.apply(parsed, environment);
    return (ServeCommand) parsed.commandSpec().userObject();
  }

  @Test
  void aFlagBeatsAVariableWhichBeatsTheFile() {
    environment.put(
        "SLUICE_CONFIG",
        config("grpc-port=1\nresp-port=1\nhttp-port=1\nallow-anonymous=true\nhttp-hosts=a,b")
            .toString());
    environment.putAll(
        Map.of("SLUICE_GRPC_PORT", "2", "SLUICE_RESP_PORT", "2", "SLUICE_HTTP_PORT", ""));

    ServeCommand serve = serve("--grpc-port 3");
    assertThat(List.of(serve.grpcPort, serve.respPort, serve.httpPort)).containsExactly(3, 2, 1);
    assertThat(serve.security.httpHosts).containsExactly("a", "b");
    assertThat(serve.security.allowAnonymous).isTrue();
    environment.put("SLUICE_ALLOW_ANONYMOUS", "false");
    assertThat(serve("--http-hosts c").security.allowAnonymous).isFalse();
    assertThat(serve("--http-hosts c").security.httpHosts).containsExactly("c");
  }

  @Test
  void aFileFromWindowsKeepsItsBackslashesAndDollars() {
    Path file =
        config(
            "\uFEFFdata-dir = new\\tab\\u${HOME}$$#1 # here\r\n\r\n  # A comment\r\n\tbind = \"a # b\" # c\r\nfsync='everysec'\r\nserver = other");

    ServeCommand serve = serve("--config " + file);
    assertThat(serve.dataDir).isEqualTo(directory.resolve("new\\tab\\u${HOME}$$#1"));
    assertThat(serve.bind).isEqualTo("a # b");
    assertThat(serve.fsync).isEqualTo(Fsync.EVERYSEC);
  }

  @Test
  void clientCommandsReadTheSameFile() {
    environment.put("SLUICE_SERVER", "");

    assertThat(
            sluice("group set t g --config " + config("memory = 1g\nserver = " + broker.url()))
                .rows())
        .contains("group g");
  }

  @Test
  void aMistakeInTheFileIsPlacedAndNoValueIsQuoted() throws IOException {
    Map.of(
            "sever = " + secretUrl(),
            "line 2: there is no key 'sever'. Did you mean 'server'?",
            "DATA_DIR = hunter22",
            "Did you mean 'data-dir'?",
            "user =\u00A0hunter22",
            "line 2: there is a no-break space",
            "bind = hunter22",
            "line 2: 'bind' is set on line 1 already",
            "server: " + secretUrl() + "?a=b",
            "line 2: expected key = value",
            "server = \"" + secretUrl(),
            "quotes",
            "tls-key = # none",
            "has no value",
            "grpc-port = hunter22",
            "line 2: the value of 'grpc-port' is not a valid PORT",
            "allow-anonymous = hunter22",
            "is not true or false",
            "fsync = hunter22",
            "is not always or everysec")
        .forEach(
            (line, words) ->
                assertThat(
                        sluice("serve --config " + config("bind = ::1\n" + line))
                            .assertFails(2, "sluice.conf", words)
                            .errors())
                    .doesNotContain("hunter22"));
    for (var charset : List.of(StandardCharsets.UTF_16, StandardCharsets.UTF_16LE)) {
      Path file = Files.writeString(directory.resolve("wide"), "bind = ::1", charset);
      sluice("topic list --config " + file).assertFails(2, "UTF-16");
    }
    sluice("topic list --config " + config("json = true")).assertFails(2, "no key 'json'");
    sluice("topic list --config missing").assertFails(2, "no config file missing");
  }

  @Test
  void aPasswordInAUrlIsInNoHelpOrError() {
    environment.put("SLUICE_SERVER", secretUrl());

    for (String line :
        List.of(
            "tail --help",
            "topic list",
            secretUrl(),
            "topic list " + secretUrl(),
            "tail t --sever=" + secretUrl(),
            "tail t -n " + secretUrl(),
            "tail t -n --server=" + secretUrl(),
            "consume t --group g --max " + secretUrl(),
            "tail t --config " + secretUrl(),
            "tail t --server " + secretUrl() + "/x/y")) {
      Run run = sluice(line);
      assertThat(run.output() + run.errors()).as(line).isNotEmpty().doesNotContain("hunter22");
    }
  }

  @Test
  void aStrayVariableDoesNotChangeWhatACommandDoes() {
    environment.putAll(
        Map.of("SLUICE_JSON", "true", "SLUICE_KEY", "k", "SLUICE_ADMIN", "*", "SLUICE_GROUP", "g"));

    assertThat(sluice("publish t", "v\n").rows()).isEmpty();
    assertThat(stored("t").get(0).key()).isNull();
    assertThat(sluice("tail t").rows()).containsExactly("v");
    sluice("consume t").assertFails(2, "--group");
    sluice("user set ann").assertFails(2, "Give a grant");
  }

  @Test
  void aMistypedCommandOrOptionGetsTheNearest() {
    sluice("topc list").assertFails(2, "no command 'topc'. Did you mean 'topic'?");
    sluice("group lsit").assertFails(2, "Did you mean 'list'?", "sluice group --help");
    sluice("tail t --folow").assertFails(2, "Did you mean '--follow'?");
    sluice("dlq").assertFails(2, "Give a command: list, redrive.");
    assertThat(sluice("xyzzy").assertFails(2).errors()).doesNotContain("Did you mean");
  }

  @Test
  void theDocsHaveEverySettingCommandAndExitCode() throws IOException {
    assertThat(
            Files.readString(Path.of("../docs/configuration.md"))
                .lines()
                .filter(line -> line.startsWith("| `--")))
        .map(row -> row.replaceFirst("\\| `--([a-z-]+).*", "$1"))
        .containsExactlyInAnyOrderElementsOf(Settings.keys());
    String commands = Files.readString(Path.of("../docs/cli.md"));
    assertThat(Main.commandLine().getSubcommands().keySet())
        .allSatisfy(name -> assertThat(commands).contains("`" + name));
    assertThat(Exit.values())
        .allSatisfy(exit -> assertThat(commands).contains("| " + exit.code + " | "));
  }
}
