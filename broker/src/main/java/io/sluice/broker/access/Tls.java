package io.sluice.broker.access;

import io.sluice.broker.engine.BufferLimits;
import io.sluice.protocol.Pem;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.ServerSSLOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that every port's TLS comes from.
 *
 * @param clientAuthorities if set, each client needs a certificate that one of these has signed
 */
public record Tls(Path certificate, Path key, @Nullable Path clientAuthorities) {
  /** Reads and checks the files. A bad one is an {@link IllegalArgumentException}. */
  public ServerSSLOptions read() {
    ServerSSLOptions options =
        new ServerSSLOptions().setKeyCertOptions(Pem.identity(certificate, key));
    return clientAuthorities == null
        ? options
        : options
            .setTrustOptions(Pem.authorities(clientAuthorities))
            .setClientAuth(ClientAuth.REQUIRED);
  }

  /** Returns what changes whenever one of the files, or a link to it, is replaced. */
  List<?> version() {
    return Stream.of(certificate, key, clientAuthorities)
        .filter(Objects::nonNull)
        .map(Tls::versionOf)
        .toList();
  }

  private static List<?> versionOf(Path file) {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      return Arrays.asList(
          found.fileKey(), found.lastModifiedTime(), found.size(), Files.isReadable(file));
    } catch (IOException missing) {
      return List.of();
    }
  }

  /** Makes a server use TLS, unless there is none. Handshakes do their sums off the loop. */
  public static void apply(
      @Nullable ServerSSLOptions tls, BufferLimits limits, NetServerOptions server) {
    if (tls != null) {
      server
          .setSsl(true)
          .setSslEngineOptions(new Handshakes(limits.handshakes()))
          .setKeyCertOptions(tls.getKeyCertOptions())
          .setTrustOptions(tls.getTrustOptions())
          .setClientAuth(tls.getClientAuth());
    }
  }
}
