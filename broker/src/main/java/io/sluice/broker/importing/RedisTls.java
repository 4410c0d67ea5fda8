package io.sluice.broker.importing;

import io.sluice.protocol.Pem;
import java.nio.file.Path;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The certificates for a source that speaks TLS. */
public final class RedisTls {
  private RedisTls() {}

  /** With no authorities, the JVM's are trusted. */
  public static SSLContext context(
      @Nullable Path authorities, @Nullable Path certificate, @Nullable Path key) {
    try {
      TrustManager[] trusted =
          authorities == null
              ? null
              : Pem.authorities(authorities).getTrustManagerFactory(null).getTrustManagers();
      KeyManager[] identity =
          certificate == null || key == null
              ? null
              : Pem.identity(certificate, key).getKeyManagerFactory(null).getKeyManagers();
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(identity, trusted, null);
      return context;
    } catch (IllegalArgumentException badFile) {
      throw badFile;
    } catch (Exception e) {
      throw new ImportFailure("Cannot set up TLS for the source: " + e, e);
    }
  }
}
