package io.sluice.broker.history;

/**
 * One run of a handler on one message.
 *
 * @param attempt 0 for a Redis worker, which is told neither this nor the failures
 * @param answeredUs when the answer came, if one did
 */
record Handling(
    Source source,
    String name,
    long attempt,
    int failures,
    long startUs,
    long endUs,
    Verdict verdict,
    Answer answer,
    long answeredUs) {

  /**
   * The call or the subscription that brought a message.
   *
   * @param askedUs when that began, so the delivery did not begin earlier
   */
  record Source(String consumer, boolean subscribed, long askedUs, long ackDeadlineUs) {}

  /** What the handler made of it. */
  enum Verdict {
    SUCCEED,
    FAIL,
    RELEASE,
    DEAD_LETTER,
    /** It says nothing, and leaves the message to its deadline. */
    ABANDON
  }

  /** What the broker said to the ack or commit. A subscription's handlers are never told. */
  enum Answer {
    ACCEPTED,
    STALE,
    /** XACK returned 0, which gives no reason. */
    IGNORED,
    UNKNOWN
  }

  Handling answered(Answer newAnswer, long atUs) {
    return new Handling(source, name, attempt, failures, startUs, endUs, verdict, newAnswer, atUs);
  }

  String consumer() {
    return source.consumer();
  }

  boolean knowsAttempt() {
    return attempt > 0;
  }

  boolean succeeded() {
    return verdict == Verdict.SUCCEED;
  }

  boolean mayHaveAcked() {
    return succeeded() && (answer == Answer.ACCEPTED || answer == Answer.UNKNOWN);
  }

  long earliestDeadlineUs() {
    return source.askedUs() + source.ackDeadlineUs() - History.CLOCK_SLACK_US;
  }
}
