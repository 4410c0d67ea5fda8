package io.sluice.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.topic.BrokerException;
import io.sluice.broker.user.PasswordHash;
import io.sluice.protocol.Limits;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** Hashes and verifies passwords. Both are slow on purpose, so neither belongs on the loop. */
public final class Passwords {
  /** OWASP's figure for this function. Each hash stores its own, so this can rise. */
  private static final int ITERATIONS = 600_000;

  private static final int SALT_BYTES = 16;
  private static final int HASH_BYTES = 32;

  private Passwords() {}

  /** Refuses a password that may not be set. */
  public static void check(String password) {
    int bytes = password.getBytes(UTF_8).length;
    if (bytes < Limits.MIN_PASSWORD_BYTES || bytes > Limits.MAX_PASSWORD_BYTES) {
      throw BrokerException.invalid(
          "A password must be %d to %d bytes."
              .formatted(Limits.MIN_PASSWORD_BYTES, Limits.MAX_PASSWORD_BYTES));
    }
    // HMAC pads its key with zeros, and a bad byte in a login decodes as U+FFFD: each would make
    // different passwords one.
    if (password.chars().anyMatch(c -> Character.isISOControl(c) || c == '\uFFFD')) {
      throw BrokerException.invalid(
          "A password must be text, with no line break or other control character.");
    }
  }

  public static PasswordHash hash(String password) {
    return hash(password, ITERATIONS);
  }

  static PasswordHash hash(String password, int iterations) {
    byte[] salt = random(SALT_BYTES);
    return new PasswordHash(iterations, name(salt), name(derive(password, salt, iterations)));
  }

  /** With no hash it takes as long, so that the time does not show whether there is such a user. */
  static boolean verify(String password, @Nullable PasswordHash expected) {
    if (expected == null) {
      var unused = hash(password);
      return false;
    }
    byte[] found = derive(password, expected.salt().toByteArray(), expected.iterations());
    return MessageDigest.isEqual(found, expected.hash().toByteArray()) && !password.endsWith("\0");
  }

  static byte[] random(int count) {
    byte[] bytes = new byte[count];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }

  private static byte[] derive(String password, byte[] salt, int iterations) {
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(
              new PBEKeySpec(password.toCharArray(), salt, iterations, HASH_BYTES * Byte.SIZE))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  static Name name(byte[] bytes) {
    return Name.copyOf(bytes, 0, bytes.length);
  }
}
