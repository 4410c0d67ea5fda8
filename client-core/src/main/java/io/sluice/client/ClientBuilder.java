package io.sluice.client;

import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.ServerUrl;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The settings that every client has.
 *
 * @param <B> the builder itself
 */
public abstract class ClientBuilder<B extends ClientBuilder<B>> {
  /** Below the time for which the broker remembers a producer, so that any retry is recognised. */
  private static final Duration MAX_DEADLINE = Duration.ofMinutes(10);

  private final ServerUrl url;
  private long deadlineMs = 60_000;
  private @Nullable Vertx vertx;

  protected ClientBuilder(String url) {
    this.url = ServerUrl.parse(url);
  }

  /**
   * Sets how long a call may take, reconnecting and retrying included. The default is 60 seconds,
   * and the most is 10 minutes.
   */
  public final B deadline(Duration deadline) {
    deadlineMs = Checks.millis("deadline", deadline, 1, MAX_DEADLINE.toMillis());
    return self();
  }

  /**
   * Runs the client on the caller's Vert.x instance, which closing the client leaves open. By
   * default a client has an I/O thread of its own.
   */
  public final B vertx(Vertx shared) {
    vertx = Objects.requireNonNull(shared, "vertx");
    return self();
  }

  protected abstract B self();

  protected final Channel openChannel() {
    return new Channel(url, deadlineMs, vertx);
  }
}
