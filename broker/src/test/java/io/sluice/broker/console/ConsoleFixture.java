package io.sluice.broker.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.testing.BrokerFixture;
import io.sluice.broker.testing.RespSocket;
import io.sluice.client.Admin;
import io.sluice.consumer.Consumer;
import io.sluice.consumer.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Gives each test a new broker and a browser. A test fails if the page logs an error, breaks its
 * content security policy, or asks for anything from another origin.
 */
@Tag("external")
@ExtendWith(ConsoleFixture.SharedBrowser.class)
abstract class ConsoleFixture extends BrokerFixture {
  /** A time long past, for IDs that make a group look behind at once. */
  static final long PAST_MS = 1_700_000_000_000L;

  static final String ROWS = "tbody tr";
  static final String FIRST_CELLS = "tbody tr:not(.detail) td:first-child";

  static Browser browser;

  Admin admin;
  RespSocket redis;
  private final List<String> expectedComplaints = new ArrayList<>();
  final List<String> origins = new ArrayList<>();

  /** Starts one browser for the whole run, which closes it. */
  static final class SharedBrowser implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
      browser =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .getOrComputeIfAbsent(Browser.class);
    }
  }

  @BeforeEach
  void connect() {
    admin = closeLater(Admin.connect(broker.url()));
    redis = closeLater(broker.resp());
    origins.add(consoleUrl());
  }

  @AfterEach
  void thePageBehaved() {
    try {
      assertThat(browser.complaints())
          .filteredOn(line -> expectedComplaints.stream().noneMatch(line::contains))
          .isEmpty();
      // The browser's own icons in a time input are data URLs.
      assertThat(browser.requests())
          .filteredOn(url -> !url.startsWith("data:"))
          .isNotEmpty()
          .allMatch(url -> origins.stream().anyMatch(url::startsWith));
    } finally {
      browser.run("try { sessionStorage.clear(); } catch {}");
      browser.reset();
    }
  }

  /** The browser logs each refused call, even one that the page handles. */
  void expectComplaints(String... parts) {
    expectedComplaints.addAll(List.of(parts));
  }

  String consoleUrl() {
    return "http://127.0.0.1:" + broker.ports().http() + "/";
  }

  void open(String route) {
    browser.driver().get(consoleUrl() + "#/" + route);
  }

  /** Makes the page read again now, as it does when its tab comes back. */
  static void refresh() {
    browser.run("document.dispatchEvent(new Event('visibilitychange'))");
  }

  /** Sends the commands for 1 to {@code count} in one go. */
  void repeat(int count, IntFunction<String> command) {
    StringBuilder all = new StringBuilder();
    for (int i = 1; i <= count; i++) {
      all.append(RespSocket.encode(command.apply(i).split(" ", -1)));
    }
    redis.sendRaw(all.toString());
    for (int i = 0; i < count; i++) {
      assertThat(redis.read()).doesNotStartWith("-");
    }
  }

  /** Adds old messages, a second apart, whose IDs are {@link #id}'s. */
  void fill(String topic, int count) {
    repeat(count, i -> "XADD %s %s key k%d value v%d".formatted(topic, id(i), i, i));
  }

  static String id(int number) {
    return (PAST_MS + number * 1000L) + "-0";
  }

  Consumer consumer(String name) {
    return closeLater(Consumer.builder(broker.url()).name(name).connect());
  }

  static List<Message> fetch(Consumer consumer, String topic, String group, int maxMessages) {
    return consumer.fetch(topic, group, maxMessages, Duration.ZERO).join();
  }
}
