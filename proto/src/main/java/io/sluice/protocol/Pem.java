package io.sluice.protocol;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.impl.KeyStoreHelper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.stream.Stream;

/** Reads certificates and keys from PEM files. A bad one is an {@link IllegalArgumentException}. */
public final class Pem {
  private static final int MAX_BYTES = 4 << 20;

  private Pem() {}

  /** Reads a certificate, with any chain after it, and the private key that belongs to it. */
  public static PemKeyCertOptions identity(Path certificate, Path key) {
    PemKeyCertOptions identity =
        new PemKeyCertOptions().setCertValue(read(certificate)).setKeyValue(read(key));
    requireCertificates(identity.getCertValue(), certificate);
    X509Certificate first;
    boolean matches;
    try {
      KeyStore store =
          KeyStoreHelper.loadKeyCert(identity.getKeyValues(), identity.getCertValues());
      String alias = store.aliases().nextElement();
      first = (X509Certificate) store.getCertificate(alias);
      matches =
          isPair(
              first, (PrivateKey) store.getKey(alias, KeyStoreHelper.DUMMY_PASSWORD.toCharArray()));
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "%s holds no key for %s. It needs an RSA or EC private key in PEM form, with no passphrase."
              .formatted(key, certificate),
          e);
    }
    if (!matches) {
      throw new IllegalArgumentException(
          "The key in %s does not belong to the first certificate in %s."
              .formatted(key, certificate));
    }
    Instant end = first.getNotAfter().toInstant();
    if (end.isBefore(Instant.now())) {
      throw new IllegalArgumentException(
          "The certificate in %s expired at %s.".formatted(certificate, end));
    }
    return identity;
  }

  /** Reads one or more certificates to trust. */
  public static PemTrustOptions authorities(Path certificates) {
    Buffer pem = read(certificates);
    requireCertificates(pem, certificates);
    return new PemTrustOptions().addCertValue(pem);
  }

  private static void requireCertificates(Buffer pem, Path file) {
    try {
      KeyStoreHelper.loadCA(Stream.of(pem));
    } catch (Exception e) {
      throw new IllegalArgumentException(
          file
              + " holds no certificate in PEM form, which begins with -----BEGIN CERTIFICATE----- in ASCII.",
          e);
    }
  }

  /** Otherwise a wrong key would show only as handshakes that fail. */
  private static boolean isPair(Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    try {
      signature.initVerify(certificate.getPublicKey());
      return signature.verify(signed);
    } catch (GeneralSecurityException ofAnotherKind) {
      return false;
    }
  }

  private static Buffer read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IllegalArgumentException(
            "%s is over %d MiB, too large for a PEM file.".formatted(file, MAX_BYTES >> 20));
      }
      return Buffer.buffer(bytes);
    } catch (IOException e) {
      throw new IllegalArgumentException("Cannot read %s: %s".formatted(file, e), e);
    }
  }
}
