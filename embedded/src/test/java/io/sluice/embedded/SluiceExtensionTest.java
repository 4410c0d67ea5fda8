package io.sluice.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.sluice.producer.Producer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** Runs the classes below as a user's tests, and looks at how they end. */
class SluiceExtensionTest {
  private static final List<EmbeddedSluice> brokers = new CopyOnWriteArrayList<>();

  @BeforeEach
  void forgetBrokers() {
    brokers.clear();
  }

  private static Events run(Class<?> tests) {
    Events events =
        EngineTestKit.engine("junit-jupiter").selectors(selectClass(tests)).execute().testEvents();
    assertThat(brokers).isNotEmpty().noneMatch(broker -> Files.exists(broker.directory()));
    return events;
  }

  @Test
  void aStaticFieldHasOneBrokerForTheClassAndThoseNestedInIt() {
    run(Shared.class).assertStatistics(tests -> tests.succeeded(3).failed(0));
    assertThat(brokers).hasSize(3).containsOnly(brokers.get(0));
  }

  @Test
  void anInstanceFieldHasOneForEachTest() {
    run(Fresh.class).assertStatistics(tests -> tests.succeeded(2).failed(0));
    assertThat(brokers).hasSize(2).doesNotHaveDuplicates();
  }

  @Test
  void aFailureOfTheBrokerFailsATestThatWouldPass() {
    assertThat(run(Failing.class).failed().stream())
        .map(event -> event.getRequiredPayload(TestExecutionResult.class).getThrowable().get())
        .singleElement()
        .satisfies(
            thrown ->
                assertThat(thrown)
                    .hasMessageContaining("The embedded broker failed")
                    .hasRootCauseInstanceOf(IOException.class));
  }

  @Test
  void anExtensionThatIsNotRegisteredSaysSo() {
    assertThatThrownBy(new SluiceExtension()::url).hasMessageContaining("@RegisterExtension");
  }

  static class Shared {
    @RegisterExtension static final SluiceExtension sluice = new SluiceExtension();

    @Test
    void outer() {
      brokers.add(sluice.broker());
    }

    @Nested
    class First {
      @Test
      void inner() {
        outer();
      }
    }

    @Nested
    class Second {
      @Test
      void inner() {
        outer();
      }
    }
  }

  static class Fresh {
    @RegisterExtension final SluiceExtension sluice = new SluiceExtension();

    @RepeatedTest(2)
    void startsEmpty() throws IOException {
      brokers.add(sluice.broker());
      Redis.call(sluice.redisPort(), "XADD t * value v");
      sluice.restart();
      assertThat(Redis.call(sluice.redisPort(), "XLEN t")).isEqualTo(":1");
    }
  }

  static class Failing {
    @RegisterExtension static final SluiceExtension sluice = new SluiceExtension();

    @Test
    void swallowsWhatItsClientReports() throws IOException {
      brokers.add(sluice.broker());
      Path segments = sluice.broker().directory().resolve("segments");
      Files.delete(segments);
      try (var producer =
          Producer.builder(sluice.url()).deadline(Duration.ofSeconds(2)).connect()) {
        for (int i = 0; i < 200; i++) {
          producer.send("t", new byte[1 << 20]).join();
        }
      } catch (CompletionException noAnswer) {
        // The broker has come to write its first segment.
      }
    }
  }
}
