package io.sluice.embedded;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs an {@link EmbeddedSluice} for JUnit Jupiter: one for the whole class if the field is static,
 * and otherwise one for each test. A test during which the broker fails, fails.
 *
 * <pre>
 * &#64;RegisterExtension static final SluiceExtension sluice = new SluiceExtension();
 * </pre>
 */
public final class SluiceExtension
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  /** A broker, and the ID of the class or the test that it ends with. */
  private record Running(EmbeddedSluice broker, String scope) {}

  private volatile @Nullable Running running;

  public SluiceExtension() {}

  /** Returns the broker, from {@code @BeforeAll} or {@code @BeforeEach} on. */
  public EmbeddedSluice broker() {
    Running current = running;
    if (current == null) {
      throw new IllegalStateException(
          "The broker is not running. Mark the field with @RegisterExtension, and use it in a test,"
              + " in @BeforeEach or, if it is static, in @BeforeAll.");
    }
    return current.broker();
  }

  /** See {@link EmbeddedSluice#url}. */
  public String url() {
    return broker().url();
  }

  /** See {@link EmbeddedSluice#redisPort}. */
  public int redisPort() {
    return broker().redisPort();
  }

  /** See {@link EmbeddedSluice#restart}. */
  public void restart() {
    broker().restart();
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    enter(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    enter(context);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    leave(context);
  }

  @Override
  public void afterAll(ExtensionContext context) {
    leave(context);
  }

  private synchronized void enter(ExtensionContext context) {
    if (running == null) {
      running = new Running(EmbeddedSluice.start(), context.getUniqueId());
    }
  }

  private synchronized void leave(ExtensionContext context) {
    Running current = running;
    if (current == null) {
      return;
    }
    if (current.scope().equals(context.getUniqueId())) {
      running = null;
      current.broker().close();
    } else {
      current.broker().checkNotFailed();
    }
  }
}
