package io.sluice.consumer;

import io.sluice.client.internal.Checks;
import io.sluice.protocol.Limits;
import io.sluice.v1.NackKind;
import java.time.Duration;
import java.util.Objects;

/**
 * Says why a message goes back, and what is to become of it. A handler throws one, and {@link
 * Consumer#nack(Message, Nack)} takes one. Later messages of the same key go back too, at no cost.
 *
 * <pre>{@code
 * throw Nack.retry("The card issuer is down.").after(Duration.ofMinutes(1));
 * }</pre>
 */
public final class Nack extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int NO_DELAY = -1;
  private static final int MAX_CAUSES = 8;

  private final NackKind kind;
  private final String error;
  private final int delayMs;

  private Nack(NackKind kind, String error, int delayMs) {
    super(error, null, false, false);
    this.kind = kind;
    this.error = error;
    this.delayMs = delayMs;
  }

  /**
   * The attempt failed. The message comes again after the group's backoff, or goes to dead letters
   * if that was its last attempt. The first 1,024 bytes of the error are kept with it.
   */
  public static Nack retry(String error) {
    return new Nack(NackKind.NACK_KIND_FAIL, clip(error), NO_DELAY);
  }

  /** The message is not at fault. It comes again at once, and this costs it no attempt. */
  public static Nack release() {
    return new Nack(NackKind.NACK_KIND_RELEASE, "", NO_DELAY);
  }

  /** The message can never be handled, and goes to dead letters now, with the error. */
  public static Nack deadLetter(String error) {
    return new Nack(NackKind.NACK_KIND_DEAD_LETTER, clip(error), NO_DELAY);
  }

  /** Returns the same retry or release with a wait of its own, of up to 12 hours. */
  public Nack after(Duration delay) {
    if (kind == NackKind.NACK_KIND_DEAD_LETTER) {
      throw new IllegalStateException("A dead letter cannot have a delay.");
    }
    return new Nack(kind, error, (int) Checks.millis("delay", delay, 0, Limits.MAX_DELAY_MS));
  }

  /** Returns the text of an exception and of its causes. */
  static String describe(Throwable thrown) {
    StringBuilder text = new StringBuilder(thrown.toString());
    Throwable cause = thrown.getCause();
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
      // A wrapper's own text often quotes its cause.
      if (text.indexOf(cause.toString()) < 0) {
        text.append("; caused by ").append(cause);
      }
    }
    return text.toString();
  }

  NackKind kind() {
    return kind;
  }

  /** Returns it with no receipts yet. */
  io.sluice.v1.Nack.Builder toWire() {
    var wire = io.sluice.v1.Nack.newBuilder().setKind(kind).setError(error);
    return delayMs == NO_DELAY ? wire : wire.setDelayMs(delayMs);
  }

  /** The broker makes the exact cut. This one only bounds the request. */
  private static String clip(String error) {
    Objects.requireNonNull(error, "error");
    return error.substring(0, Math.min(error.length(), Limits.MAX_ERROR_BYTES));
  }
}
