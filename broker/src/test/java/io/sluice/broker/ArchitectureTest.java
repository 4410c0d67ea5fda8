package io.sluice.broker;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses SLUICE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("io.sluice");

  /** A package may use those on earlier lines, and none beside or after it. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("bytes"),
          List.of("stream"),
          List.of("keyspace", "delivery", "user"),
          List.of("topic"),
          List.of("engine"),
          List.of("access"),
          List.of("metrics"),
          List.of("storage", "resp", "grpc", "http", "importing"),
          List.of("cli"));

  private static final String[] CORE =
      packages(Stream.of("bytes", "stream", "keyspace", "delivery", "user", "topic"));

  @Test
  void everyPackageHasALayer() {
    classes()
        .that()
        .resideInAPackage("io.sluice.broker..")
        .should()
        .resideInAnyPackage(packages(LAYERS.stream().flatMap(List::stream)))
        .check(SLUICE);
  }

  @Test
  void dependenciesPointInward() {
    for (int layer = 0; layer < LAYERS.size() - 1; layer++) {
      for (String name : LAYERS.get(layer)) {
        Stream<String> outer =
            LAYERS.stream().skip(layer).flatMap(List::stream).filter(other -> !other.equals(name));
        noClasses()
            .that()
            .resideInAnyPackage(packages(Stream.of(name)))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packages(outer))
            .check(SLUICE);
      }
    }
  }

  @Test
  void theCoreUsesNoLibraryFileOrNetwork() {
    classes()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "",
            "io.sluice.broker..",
            "io.sluice.protocol",
            "java.lang..",
            "java.nio",
            "java.nio.charset",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "org.jspecify.annotations")
        .check(SLUICE);
  }

  @Test
  void theCoreHasNoClockThreadOrChance() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("java\\.lang\\.Thread.*|java\\.util\\.(Date|Timer|Random|UUID)")
        .check(SLUICE);
  }

  @Test
  void onlyTheGrpcPortAndTheImportKnowProtobuf() {
    noClasses()
        .that()
        .resideInAPackage("io.sluice.broker..")
        .and()
        .resideOutsideOfPackages("io.sluice.broker.grpc", "io.sluice.broker.importing")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.protobuf..", "io.sluice.v1..")
        .check(SLUICE);
  }

  @Test
  void onlyTheCommandLineAndTheImportUseTheSdks() {
    noClasses()
        .that()
        .resideInAPackage("io.sluice.broker..")
        .and()
        .resideOutsideOfPackages("io.sluice.broker.cli", "io.sluice.broker.importing")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.sluice.client..", "io.sluice.producer..", "io.sluice.consumer..")
        .check(SLUICE);
  }

  private static String[] packages(Stream<String> names) {
    return names.map(name -> "io.sluice.broker." + name + "..").toArray(String[]::new);
  }
}
