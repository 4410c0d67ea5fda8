package io.sluice.broker.console;

import static io.sluice.broker.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium. Pages are live, so each step waits until it can be taken. */
final class Browser implements AutoCloseable {
  private final ChromeDriverService service;
  private final RemoteWebDriver driver;
  private final List<String> requests = new ArrayList<>();

  Browser() throws IOException {
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    logs.enable(LogType.PERFORMANCE, Level.INFO);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--window-size=1280,1400",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    service =
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build();
    service.start();
    try {
      driver = new RemoteWebDriver(service.getUrl(), options, false);
    } catch (RuntimeException e) {
      service.stop();
      throw e;
    }
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH."))
        .toFile();
  }

  RemoteWebDriver driver() {
    return driver;
  }

  /** Runs the body of a function, and waits for the promise that it may return. */
  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Returns the text of each visible element that matches, with a row's cells parted by "|". */
  List<String> texts(String selector) {
    Object texts =
        run(
            """
            const textOf = (element) => element.cells
                ? [...element.cells].map(textOf).join('|')
                : element.matches('pre') ? element.textContent
                : element.innerText.trim().replace(/\\s*\\n\\s*/g, ' ');
            return [...document.querySelectorAll(arguments[0])]
                .filter((element) => element.checkVisibility()).map(textOf);
            """,
            selector);
    return ((List<?>) texts).stream().map(String::valueOf).toList();
  }

  /** Waits until the matching elements hold all of these. */
  void sees(String selector, String... parts) {
    eventually(() -> assertThat(String.join("\n", texts(selector))).as(selector).contains(parts));
  }

  /** Waits until the matching elements are just these. */
  void lists(String selector, List<String> expected) {
    eventually(() -> assertThat(texts(selector)).as(selector).isEqualTo(expected));
  }

  /** Clicks the first link, button, label or option in the scope whose text begins so. */
  void click(String scope, String label) {
    patiently(
        () -> {
          Object found =
              run(
                  """
                  return [...document.querySelectorAll(`:is(${arguments[0]}) :is(a, button, label, option)`)]
                      .find((element) => element.textContent.startsWith(arguments[1]));
                  """,
                  scope,
                  label);
          assertThat(found).as("'%s' in %s", label, scope).isNotNull();
          ((WebElement) found).click();
        });
  }

  /** Replaces what an input holds. */
  void type(String selector, CharSequence... keys) {
    patiently(
        () -> {
          WebElement input = driver.findElement(By.cssSelector(selector));
          input.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE);
          input.sendKeys(keys);
        });
  }

  /** Sets the time input, whose keys depend on the locale. */
  void setTime(long unixMs) {
    run(
        """
        const offsetMs = new Date(arguments[0]).getTimezoneOffset() * 60000;
        document.querySelector('[type=datetime-local]').valueAsNumber = arguments[0] - offsetMs;
        """,
        unixMs);
  }

  private static void patiently(Runnable step) {
    eventually(
        () -> {
          try {
            step.run();
          } catch (WebDriverException notYet) {
            throw new AssertionError(notYet);
          }
        });
  }

  /** Returns the URL of each request since the last {@link #reset}. */
  List<String> requests() {
    for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
      JsonObject event = new JsonObject(entry.getMessage()).getJsonObject("message");
      if (event.getString("method").equals("Network.requestWillBeSent")) {
        requests.add(event.getJsonObject("params").getJsonObject("request").getString("url"));
      }
    }
    return List.copyOf(requests);
  }

  /** Returns the warnings and errors that pages have logged since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  void reset() {
    driver.get("about:blank");
    complaints();
    requests();
    requests.clear();
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop();
    }
  }
}
