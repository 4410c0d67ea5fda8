package io.sluice.broker.testing;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import javax.net.ssl.SSLContext;

/** A certificate authority for one test, which writes PEM files. */
public final class Authority {
  /** A certificate and its key. */
  public record Issued(Path certificate, Path key, X509Bundle bundle) {}

  public final Path file;

  private final Path directory;
  private final X509Bundle root;

  public Authority(Path directory) throws Exception {
    this.directory = Files.createDirectories(directory);
    this.root =
        new CertificateBuilder()
            .subject("CN=" + directory.getFileName())
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    this.file = Files.writeString(directory.resolve("ca.pem"), root.getCertificatePEM());
  }

  /** The certificate is good for 127.0.0.1 and no host name. */
  public Issued issue(String commonName) throws Exception {
    return issue(commonName, Instant.now().plus(Duration.ofDays(1)));
  }

  public Issued issue(String commonName, Instant end) throws Exception {
    X509Bundle bundle =
        new CertificateBuilder()
            .subject("CN=" + commonName)
            .notAfter(end)
            .addSanIpAddress("127.0.0.1")
            .buildIssuedBy(root);
    return new Issued(
        Files.writeString(directory.resolve(commonName + ".pem"), bundle.getCertificatePEM()),
        Files.writeString(directory.resolve(commonName + ".key"), bundle.getPrivateKeyPEM()),
        bundle);
  }

  /**
   * Returns what a client needs to trust this authority, and to show a certificate if it has one.
   */
  public SSLContext context(Issued own) throws Exception {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        own == null ? null : own.bundle.toKeyManagerFactory().getKeyManagers(),
        root.toTrustManagerFactory().getTrustManagers(),
        null);
    return context;
  }
}
