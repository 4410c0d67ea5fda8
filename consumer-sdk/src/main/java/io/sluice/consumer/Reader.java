package io.sluice.consumer;

import io.sluice.client.Codec;
import java.lang.System.Logger;

/**
 * Turns a message into what a handler takes.
 *
 * @param <M> that type
 */
@FunctionalInterface
interface Reader<M> {
  /** Throws a {@link Nack} if it cannot. */
  M read(Message message);

  static <T> Reader<Decoded<T>> decoding(Codec<T> codec) {
    return message -> {
      try {
        return new Decoded<>(codec.decode(message.value()), message);
      } catch (Nack asked) {
        throw asked;
      } catch (Exception e) {
        Dispatcher.LOG.log(
            Logger.Level.WARNING, "Dead-lettering " + message + ", which does not decode.", e);
        throw Nack.deadLetter("The value does not decode: " + Nack.describe(e));
      }
    };
  }
}
