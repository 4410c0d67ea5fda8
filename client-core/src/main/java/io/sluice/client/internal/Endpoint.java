package io.sluice.client.internal;

import io.sluice.protocol.Http2;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a client connects, and as whom.
 *
 * @param authorities null to trust those that the JVM does
 */
public record Endpoint(
    ServerUrl url,
    @Nullable Credentials credentials,
    @Nullable Path authorities,
    @Nullable Identity identity) {
  /** A client certificate and its key. */
  public record Identity(Path certificate, Path key) {}

  /** Gives the files by name, so that a new link reads a certificate that has been renewed. */
  HttpClientOptions secure(HttpClientOptions http) {
    if (authorities != null) {
      http.setTrustOptions(
          new PemTrustOptions().addCertPath(authorities.toAbsolutePath().toString()));
    }
    if (identity != null) {
      http.setKeyCertOptions(
          new PemKeyCertOptions()
              .setCertPath(identity.certificate.toAbsolutePath().toString())
              .setKeyPath(identity.key.toAbsolutePath().toString()));
    }
    return http.setSsl(url.tls()).setUseAlpn(url.tls());
  }

  /** Returns the metadata that every call carries. */
  Map<String, String> metadata() {
    Map<String, String> metadata = new HashMap<>();
    if (url.database() != 0) {
      metadata.put(Http2.DATABASE_HEADER, Integer.toString(url.database()));
    }
    if (credentials != null) {
      metadata.put("authorization", credentials.authorization());
    }
    return metadata;
  }
}
