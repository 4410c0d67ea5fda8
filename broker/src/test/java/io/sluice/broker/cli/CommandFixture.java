package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.client.MessageId;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import io.sluice.consumer.Page;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs commands in this process, against a real broker. */
abstract class CommandFixture extends BrokerFixture {
  record Run(int exitCode, String output, String errors) {
    /** Returns the lines of a successful run, with one space between columns. */
    List<String> rows() {
      assertThat(exitCode).as(errors).isZero();
      return output.lines().map(line -> line.replaceAll(" +", " ")).toList();
    }

    List<JsonObject> objects() {
      assertThat(exitCode).as(errors).isZero();
      return output.lines().map(JsonObject::new).toList();
    }

    Run assertFails(int code, String... words) {
      assertThat(errors).hasLineCount(1).contains("sluice: ");
      List.of(words).forEach(word -> assertThat(errors).contains(word));
      assertThat(exitCode).as(errors).isEqualTo(code);
      return this;
    }
  }

  final Map<String, String> environment = new HashMap<>();

  Run sluice(String arguments) {
    return sluice(arguments, "");
  }

  Run sluice(String arguments, String input) {
    return sluice(arguments, input.getBytes(UTF_8));
  }

  Run sluice(String arguments, byte[] input) {
    environment.putIfAbsent("SLUICE_SERVER", broker.url());
    InputStream in = System.in;
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    try {
      System.setIn(new ByteArrayInputStream(input));
      System.setOut(new PrintStream(output, true, UTF_8));
      System.setErr(new PrintStream(errors, true, UTF_8));
      int exitCode = Main.execute(environment, arguments.split(" "));
      return new Run(exitCode, output.toString(UTF_8), errors.toString(UTF_8));
    } finally {
      System.setIn(in);
      System.setOut(out);
      System.setErr(err);
    }
  }

  List<Message> stored(String topic) {
    List<Message> all = new ArrayList<>();
    Consumer consumer = closeLater(Consumer.connect(broker.url()));
    for (Optional<MessageId> next = Optional.of(MessageId.START); next.isPresent(); ) {
      Page<Message> page = consumer.read(topic, next.get(), 10_000).join();
      all.addAll(page.items());
      next = page.next();
    }
    return all;
  }
}
