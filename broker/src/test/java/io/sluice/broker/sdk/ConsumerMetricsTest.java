package io.sluice.broker.sdk;

import static io.sluice.broker.testing.Eventually.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.MicrometerMetrics;
import io.sluice.consumer.Nack;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ConsumerMetricsTest extends ConsumingFixture {
  @Test
  void subscriptionsOfOneGroupAddUpInMicrometer() {
    createGroup(QUICK_RETRIES);
    MeterRegistry registry = new SimpleMeterRegistry();
    Consumer metered =
        closeLater(
            Consumer.builder(broker.url()).metrics(new MicrometerMetrics(registry)).connect());
    publish(numbers(100));
    for (int i = 0; i < 2; i++) {
      metered.subscribe(
          "t",
          "g",
          message -> {
            if (message.valueAsString().equals("7")) {
              pause(50);
              throw message.failures() < 2 ? Nack.retry("") : Nack.deadLetter("");
            }
          });
    }
    awaitDrained();
    metered.close();

    Function<String, io.micrometer.core.instrument.search.RequiredSearch> meter =
        name -> registry.get("sluice.consumer." + name).tags("topic", "t", "group", "g");
    assertThat(meter.apply("received").counter().count()).isGreaterThanOrEqualTo(102);
    assertThat(meter.apply("handled").counter().count()).isEqualTo(102);
    assertThat(meter.apply("handling").counter().count()).isBetween(0.15, 40.0);
    assertThat(meter.apply("acked").counter().count()).isEqualTo(99);
    assertThat(meter.apply("nacked").tag("kind", "retry").counter().count()).isEqualTo(2);
    assertThat(meter.apply("nacked").tag("kind", "dead_letter").counter().count()).isEqualTo(1);
  }

  /** Takes one message from the broker at a URL. */
  public static final class Program implements Function<String, String> {
    @Override
    public String apply(String url) {
      CompletableFuture<String> value = new CompletableFuture<>();
      try (Consumer own = Consumer.connect(url)) {
        own.subscribe("t", "g", message -> value.complete(message.valueAsString()));
        return value.join();
      }
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  void theSdkRunsAndCanBeReflectedOnWithoutMicrometer() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.contains("micrometer")) {
        classPath.add(Path.of(entry).toUri().toURL());
      }
    }
    // Left open, since Netty's threads load classes as they end.
    ClassLoader bare =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    assertThatThrownBy(() -> bare.loadClass(MeterRegistry.class.getName()))
        .isInstanceOf(ClassNotFoundException.class);
    List<String> names =
        new ClassFileImporter()
            .importPackagesOf(Consumer.class).stream()
                .map(type -> type.getName())
                .filter(name -> !name.contains("MicrometerMetrics"))
                .toList();
    assertThat(names).contains(Consumer.Builder.class.getName());
    for (String name : names) {
      Class<?> type = Class.forName(name, true, bare);
      assertThat(
              Arrays.deepToString(
                  new Object[] {
                    type.getDeclaredMethods(),
                    type.getDeclaredFields(),
                    type.getDeclaredConstructors()
                  }))
          .doesNotContain("Micrometer");
    }

    publish(List.of("a"));
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(bare);
    try {
      Object program = bare.loadClass(Program.class.getName()).getConstructor().newInstance();
      assertThat(((Function<String, String>) program).apply(broker.url())).isEqualTo("a");
    } finally {
      thread.setContextClassLoader(usual);
    }
  }
}
