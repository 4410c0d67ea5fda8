package io.sluice.client;

import io.sluice.client.internal.Channel;
import io.sluice.client.internal.Checks;
import io.sluice.client.internal.Credentials;
import io.sluice.client.internal.Endpoint;
import io.sluice.client.internal.ServerUrl;
import io.sluice.protocol.Pem;
import io.vertx.core.Vertx;
import java.nio.file.Path;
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
  private @Nullable Credentials credentials;
  private @Nullable Path authorities;
  private Endpoint.@Nullable Identity identity;
  private long deadlineMs = 60_000;
  private @Nullable Vertx vertx;

  protected ClientBuilder(String url) {
    this.url = ServerUrl.parse(url);
    this.credentials = this.url.credentials();
  }

  /** Logs in as this user, in place of any that the URL names. */
  public final B login(String user, String password) {
    credentials =
        new Credentials(
            Objects.requireNonNull(user, "user"), Objects.requireNonNull(password, "password"));
    return self();
  }

  /**
   * Trusts only brokers whose certificate is signed by, or is, one of those in a PEM file. By
   * default a {@code sluices://} client trusts what the JVM does.
   */
  public final B trust(Path certificates) {
    requireTls();
    var unused = Pem.authorities(certificates);
    authorities = certificates;
    return self();
  }

  /** Shows the broker a certificate, from PEM files. They are read again if it is refused. */
  public final B clientCertificate(Path certificate, Path key) {
    requireTls();
    var unused = Pem.identity(certificate, key);
    identity = new Endpoint.Identity(certificate, key);
    return self();
  }

  private void requireTls() {
    if (!url.tls()) {
      throw new IllegalArgumentException("Certificates need TLS. Begin the URL with sluices://.");
    }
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
    return new Channel(new Endpoint(url, credentials, authorities, identity), deadlineMs, vertx);
  }
}
