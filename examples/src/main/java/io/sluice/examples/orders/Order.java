package io.sluice.examples.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.client.Codec;

/** An order, which travels as the text {@code number,cents} with its customer as the key. */
record Order(long number, long cents) {
  static final Codec<Order> CODEC = Codec.of(Order::encode, Order::decode);

  private byte[] encode() {
    return (number + "," + cents).getBytes(UTF_8);
  }

  private static Order decode(byte[] bytes) {
    String[] fields = new String(bytes, UTF_8).split(",", -1);
    if (fields.length != 2) {
      throw new IllegalArgumentException("An order has 2 fields, not " + fields.length + ".");
    }
    return new Order(Long.parseLong(fields[0]), Long.parseLong(fields[1]));
  }
}
