package io.sluice.bench;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Keeps every Java process of a run on the runner's own JDK. */
final class Jvm {
  private static final Path HOME = Path.of(System.getProperty("java.home"));

  private Jvm() {}

  static String ownClassPath() {
    return System.getProperty("java.class.path");
  }

  static String tool(String name) {
    return HOME.resolve("bin").resolve(name).toString();
  }

  static List<String> command(
      List<String> flags, String classPath, String mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(tool("java"));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, mainClass));
    command.addAll(List.of(arguments));
    return command;
  }

  /** Makes launcher scripts find this JDK. */
  static void exportTo(Map<String, String> environment) {
    environment.put("JAVA_HOME", HOME.toString());
    environment.merge(
        "PATH", HOME.resolve("bin").toString(), (path, bin) -> bin + File.pathSeparator + path);
  }
}
