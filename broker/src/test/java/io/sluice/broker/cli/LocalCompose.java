package io.sluice.broker.cli;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Runs the commands of docker-compose.yml without Docker. A volume is a directory, and each service
 * has a root with links to the volumes that it mounts, so a missing mount fails here too.
 */
final class LocalCompose {
  static final Path PROJECT = Path.of("..").toAbsolutePath().normalize();

  private final Path directory;
  private final JsonObject services;
  private Broker.Ports ports = new Broker.Ports(0, 0, 0);

  LocalCompose(Path directory) throws IOException {
    this.directory = directory;
    String file = PROJECT.resolve("docker-compose.yml").toString();
    ProcessBuilder config =
        Program.command(
            List.of("docker-compose", "-f", file), "--profile demo config --format json");
    services = new JsonObject(new Program(directory, config).succeeded()).getJsonObject("services");
    for (String name : names()) {
      for (JsonObject mount : list(service(name), "volumes")) {
        mount(mount, file(name, mount.getString("target")));
      }
    }
  }

  private void mount(JsonObject mount, Path target) throws IOException {
    Files.createDirectories(target.getParent());
    String source = mount.getString("source");
    if (mount.getString("type").equals("volume")) {
      Files.createSymbolicLink(target, Files.createDirectories(directory.resolve(source)));
    } else {
      new Program(directory, new ProcessBuilder("cp", "-R", source, target.toString())).succeeded();
    }
  }

  static List<JsonObject> list(JsonObject owner, String key) {
    return owner.getJsonArray(key, new JsonArray()).stream().map(JsonObject.class::cast).toList();
  }

  Set<String> names() {
    return services.fieldNames();
  }

  JsonObject service(String name) {
    return services.getJsonObject(name);
  }

  /** Returns where a path in a service's container is. */
  Path file(String service, String path) {
    return directory.resolve("roots").resolve(service + path);
  }

  void brokerIsAt(Broker.Ports actual) {
    ports = actual;
  }

  /** Puts this machine's paths and ports in place of those that a service sees. */
  String localize(String service, String text) {
    return text.replace("/passwords/", file(service, "/passwords") + "/")
        .replace("/opt/sluice", PROJECT.toString())
        .replace("broker:7400", "127.0.0.1:" + ports.grpc())
        .replace("broker:7401", "127.0.0.1:" + ports.http());
  }

  Program start(String name) {
    JsonArray entrypoint = service(name).getJsonArray("entrypoint");
    List<String> words = words(entrypoint == null ? JsonArray.of("sluice") : entrypoint);
    words.addAll(words(service(name).getJsonArray("command")));
    return exec(name, words);
  }

  Program checkHealth(String name) {
    List<String> test = words(service(name).getJsonObject("healthcheck").getJsonArray("test"));
    return exec(name, test.subList(1, test.size()));
  }

  Program exec(String name, List<String> words) {
    ProcessBuilder process = new ProcessBuilder("env");
    words.forEach(word -> process.command().add(localize(name, word)));
    Map<String, String> environment = process.environment();
    service(name)
        .getJsonObject("environment", new JsonObject())
        .forEach(
            entry -> environment.put(entry.getKey(), localize(name, (String) entry.getValue())));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.merge(
        "PATH", Launcher.CHECKOUT.resolve("bin") + File.pathSeparator, (old, bin) -> bin + old);
    if (name.equals("broker")) {
      environment.put("SLUICE_DATA_DIR", file(name, "/data").toString());
      environment.put("SLUICE_GRPC_PORT", Integer.toString(ports.grpc()));
      environment.put("SLUICE_RESP_PORT", Integer.toString(ports.resp()));
      environment.put("SLUICE_HTTP_PORT", Integer.toString(ports.http()));
      environment.put("SLUICE_SERVER", localize(name, "sluice://broker:7400"));
    }
    return new Program(directory, process);
  }

  private static List<String> words(JsonArray array) {
    return new ArrayList<>(array.stream().map(String.class::cast).toList());
  }
}
