package io.sluice.client;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.sluice.client.internal.Utf8;
import java.util.function.Function;

/**
 * Turns values into a message's bytes, and back. Several threads may use a codec at once.
 *
 * @param <T> the type of the values
 */
public interface Codec<T> {
  /**
   * The reading half of a codec.
   *
   * @param <T> the type of the values
   */
  @FunctionalInterface
  interface Decoder<T> {
    T decode(byte[] bytes) throws Exception;
  }

  byte[] encode(T value);

  /** Throws if the bytes are not a value of this type. */
  T decode(byte[] bytes) throws Exception;

  /** Passes arrays through, without a copy. */
  static Codec<byte[]> bytes() {
    return of(bytes -> bytes, bytes -> bytes);
  }

  /** Strict UTF-8: malformed bytes and unpaired surrogates are refused, not replaced. */
  static Codec<String> string() {
    return of(Utf8::encode, Utf8::decode);
  }

  /** For a generated Protobuf type, as in {@code Codec.protobuf(Order.parser())}. */
  static <T extends MessageLite> Codec<T> protobuf(Parser<T> parser) {
    return of(MessageLite::toByteArray, parser::parseFrom);
  }

  static <T> Codec<T> of(Function<T, byte[]> encoder, Decoder<T> decoder) {
    return new Codec<>() {
      @Override
      public byte[] encode(T value) {
        return encoder.apply(value);
      }

      @Override
      public T decode(byte[] bytes) throws Exception {
        return decoder.decode(bytes);
      }
    };
  }
}
