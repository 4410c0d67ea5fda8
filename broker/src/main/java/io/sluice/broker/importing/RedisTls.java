package io.sluice.broker.importing;

import io.sluice.protocol.Pem;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.impl.KeyStoreHelper;
import java.nio.file.Path;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** The certificates for a source that speaks TLS. */
public final class RedisTls {
  private RedisTls() {}

  /** With no authorities, the JVM's are trusted. */
  public static SSLContext context(
      @Nullable Path authorities, @Nullable Path certificate, @Nullable Path key) {
    try {
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(
          authorities == null
              ? null
              : KeyStoreHelper.loadCA(Pem.authorities(authorities).getCertValues().stream()));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          certificate == null || key == null ? null : identity(certificate, key),
          trust.getTrustManagers(),
          null);
      return context;
    } catch (IllegalArgumentException badFile) {
      throw badFile;
    } catch (Exception e) {
      throw new ImportFailure("Cannot set up TLS for the source: " + e, e);
    }
  }

  private static KeyManager[] identity(Path certificate, Path key) throws Exception {
    PemKeyCertOptions pem = Pem.identity(certificate, key);
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(
        KeyStoreHelper.loadKeyCert(pem.getKeyValues(), pem.getCertValues()),
        KeyStoreHelper.DUMMY_PASSWORD.toCharArray());
    return keys.getKeyManagers();
  }
}
