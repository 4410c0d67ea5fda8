package io.sluice.broker.user;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.MalformedBytes;
import io.sluice.broker.bytes.Name;

/** PBKDF2 with HMAC-SHA-256 of a password's UTF-8 bytes. */
public record PasswordHash(int iterations, Name salt, Name hash) {
  static PasswordHash readFrom(ByteReader in) {
    int iterations = in.readInt(Integer.MAX_VALUE);
    Name salt = Name.readFrom(in);
    MalformedBytes.require(
        iterations > 0 && salt.length() > 0, "a password hash has no salt or no iterations");
    return new PasswordHash(iterations, salt, Name.readFrom(in));
  }

  void writeTo(ByteWriter out) {
    out.writeVarint(iterations);
    salt.writeTo(out);
    hash.writeTo(out);
  }

  @Override
  public String toString() {
    return "(a password hash)";
  }
}
