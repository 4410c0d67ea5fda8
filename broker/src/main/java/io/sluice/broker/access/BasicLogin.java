package io.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.topic.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import java.security.MessageDigest;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Logs in the requests of one HTTP or gRPC connection, each of which has its own {@code
 * Authorization} header. Confined to the loop.
 */
public final class BasicLogin {
  private static final String SCHEME = "Basic ";

  private final Logins logins;
  private final Peer peer;

  /** The last header and its outcome, so that others' failures do not stop a working connection. */
  private byte[] lastHeader = {};

  private @Nullable Future<Login> last;

  public BasicLogin(Logins logins, HttpConnection connection) {
    this.logins = logins;
    this.peer = Peer.of(connection.remoteAddress(), connection.sslSession());
  }

  public Peer peer() {
    return peer;
  }

  /** The future is complete at once unless a hash is needed. It fails with a refusal. */
  public Future<Login> of(@Nullable String header) {
    if (header == null || !logins.areNeeded()) {
      Login login = logins.withoutPassword(peer);
      return login != null
          ? Future.succeededFuture(login)
          : refused("This broker needs a login. Give a user and a password.");
    }
    byte[] bytes = header.getBytes(UTF_8);
    if (last == null
        || !last.succeeded()
        || last.result().isRevoked()
        || !MessageDigest.isEqual(bytes, lastHeader)) {
      lastHeader = bytes;
      last = check(header);
    }
    return last;
  }

  private Future<Login> check(String header) {
    String pair = decode(header);
    int colon = pair.indexOf(':');
    return colon < 0
        ? refused("The authorization must be 'Basic ' and then USER:PASSWORD in base64.")
        : logins.withPassword(peer, pair.substring(0, colon), pair.substring(colon + 1));
  }

  private static String decode(String header) {
    try {
      return header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())
          ? new String(Base64.getDecoder().decode(header.substring(SCHEME.length()).strip()), UTF_8)
          : "";
    } catch (IllegalArgumentException notBase64) {
      return "";
    }
  }

  private static Future<Login> refused(String why) {
    return Future.failedFuture(new BrokerException(ErrorCode.UNAUTHENTICATED, why));
  }
}
