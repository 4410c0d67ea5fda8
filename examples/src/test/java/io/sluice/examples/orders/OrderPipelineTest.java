package io.sluice.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.client.Admin;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.embedded.SluiceExtension;
import io.sluice.producer.Producer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderPipelineTest {
  @RegisterExtension static final SluiceExtension sluice = new SluiceExtension();

  @Test
  void eachOrderIsChargedOnceAndInItsCustomersOrder() throws Exception {
    var output = new ByteArrayOutputStream();
    new Demo(new PrintStream(output, true, UTF_8)).run(sluice.url());
    List<String> lines = output.toString(UTF_8).lines().toList();

    assertThat(matching(lines, "duplicate .*")).containsExactly("duplicate bob order 2");
    assertThat(matching(lines, "(failed|charged) ann .*"))
        .containsExactly(
            "failed ann order 1", "failed ann order 1", charged("ann", 1), charged("ann", 3));
    assertThat(matching(lines, "(failed|charged) bob .*"))
        .containsExactly(charged("bob", 2), charged("bob", 4));
    assertThat(matching(lines, "asked .*"))
        .containsExactlyInAnyOrder(
            "asked ann: How was order 1?",
            "asked bob: How was order 2?",
            "asked ann: How was order 3?",
            "asked bob: How was order 4?");
    assertThat(matching(lines, "dead letter of bob.*"))
        .singleElement()
        .asString()
        .contains("An order has 2 fields, not 1.");
  }

  @Test
  void theSurveyComesAfterItsDelay() {
    var pipeline = new OrderPipeline("");
    try (var admin = Admin.connect(sluice.url());
        var producer = Producer.connect(sluice.url());
        var consumer = Consumer.connect(sluice.url())) {
      pipeline.createTopics(admin);
      pipeline.startCheckout(consumer);
      var placed = producer.send(pipeline.messageFor("ann", new Order(7, 100))).join();

      Message survey =
          consumer.fetch(pipeline.surveys, "mail", 1, Duration.ofSeconds(20)).join().get(0);

      assertThat(survey.id().ms() - placed.id().ms())
          .isGreaterThanOrEqualTo(OrderPipeline.SURVEY_DELAY.toMillis());
    }
  }

  private static List<String> matching(List<String> lines, String pattern) {
    return lines.stream().filter(line -> line.matches(pattern)).toList();
  }

  private static String charged(String customer, int order) {
    return "charged %s order %d in trace 00-%032x-00000000000000a1-01"
        .formatted(customer, order, order);
  }
}
