package io.sluice.broker.resp;

import io.sluice.broker.bytes.Name;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * The idempotent ID that IDMPAUTO gives an entry. Two entries with one ID would lose the second, so
 * it is a cryptographic hash. It is stored, so docs/storage.md fixes its form.
 */
final class ContentId {
  private static final int BYTES = 16;

  private ContentId() {}

  /** As in Redis, the order of the fields makes no difference. */
  static Name of(Arguments args, int firstField) {
    Comparator<Integer> byName = (a, b) -> compare(args, a, b);
    MessageDigest digest = sha256();
    ByteBuffer size = ByteBuffer.allocate(Integer.BYTES);
    IntStream.iterate(firstField, i -> i < args.count(), i -> i + 2)
        .boxed()
        .sorted(byName.thenComparing((a, b) -> compare(args, a + 1, b + 1)))
        .forEach(
            field -> {
              for (int i = field; i < field + 2; i++) {
                digest.update(size.putInt(0, args.length(i)).array());
                digest.update(args.bytes(), args.offset(i), args.length(i));
              }
            });
    return Name.copyOf(digest.digest(), 0, BYTES);
  }

  private static int compare(Arguments args, int a, int b) {
    return Arrays.compareUnsigned(
        args.bytes(),
        args.offset(a),
        args.offset(a) + args.length(a),
        args.bytes(),
        args.offset(b),
        args.offset(b) + args.length(b));
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java runtime has SHA-256", e);
    }
  }
}
