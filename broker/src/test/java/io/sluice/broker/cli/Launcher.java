package io.sluice.broker.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The real {@code bin/sluice}, in a checkout whose build is the packaged one, so no Maven runs. */
final class Launcher {
  private static final String INSTALL =
      """
      set -e
      root=$PWD/checkout
      rm -rf "$root" && mkdir "$root" && cp -R ../../../bin "$root" && touch "$root/pom.xml"
      source "$root/bin/launch.sh"
      for module in "${broker_modules[@]}"; do
        mkdir -p "$root/$module/src/main" && touch "$root/$module/pom.xml"
      done
      build=$root/target/builds/broker-$(fingerprint "${broker_modules[@]}")
      mkdir -p "$build" && cp -R ../sluice.jar ../lib "$build"
      """;

  static final Path CHECKOUT = install();

  private Launcher() {}

  static ProcessBuilder command(String arguments) {
    ProcessBuilder command =
        Program.command(List.of(CHECKOUT.resolve("bin/sluice").toString()), arguments);
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return command;
  }

  static ProcessBuilder serve(String options) {
    return command(("serve --grpc-port 0 --resp-port 0 --http-port 0 " + options).strip());
  }

  private static Path install() {
    try {
      Path directory = Files.createDirectories(Path.of("target", "launcher").toAbsolutePath());
      new Program(directory, new ProcessBuilder("bash", "-c", INSTALL)).succeeded();
      return directory.resolve("checkout");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
