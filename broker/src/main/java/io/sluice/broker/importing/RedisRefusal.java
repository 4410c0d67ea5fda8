package io.sluice.broker.importing;

/** An error reply. */
final class RedisRefusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reply;

  RedisRefusal(String reply) {
    super("Redis answered: " + reply);
    this.reply = reply;
  }

  /** Returns the first word, which unlike the rest never quotes the command. */
  String code() {
    return reply.split(" ", 2)[0];
  }

  /** Tells whether the stream or group that was there a moment ago has gone. */
  boolean meansGone() {
    return reply.startsWith("ERR no such key")
        || code().equals("NOGROUP")
        || code().equals("WRONGTYPE");
  }
}
