package io.sluice.broker.history;

import io.sluice.client.MessageId;
import io.sluice.client.SendResult;
import java.util.List;

/**
 * What the clients of one topic did and saw, and what they read back at the end. A message is known
 * by its value, which is called its name. Times are Unix microseconds.
 *
 * @param stored the topic, read back
 */
record History(List<Send> sends, List<Stored> stored, List<Fault> faults, List<Group> groups) {
  /** The broker counts time in whole milliseconds. */
  static final long CLOCK_SLACK_US = 3_000;

  /**
   * One try to publish.
   *
   * @param key null for none
   * @param result null if it is unknown whether the message was stored
   */
  record Send(
      String producer,
      String name,
      String key,
      long delayUs,
      long startUs,
      long endUs,
      SendResult result) {}

  record Stored(String name, String key, MessageId id) {
    long atUs() {
      return id.ms() * 1000;
    }
  }

  /**
   * A time during which connections were lost.
   *
   * @param client whose they were, or null if a broker was killed
   */
  record Fault(String client, long startUs, long endUs) {}

  /**
   * A call that tried to take deliveries over.
   *
   * @param taken the names that it got, or null if it had no answer
   */
  record Claim(long startUs, long endUs, List<String> taken) {}

  record DeadLetter(String name, int attempts, String error, long atUs) {}

  /**
   * One group's part.
   *
   * @param outputs what its commits published, or null if it only acks
   * @param unfinished its lag and pending count at the end, added up
   */
  record Group(
      String name,
      int maxAttempts,
      List<Handling> handlings,
      List<Claim> claims,
      List<DeadLetter> deadLetters,
      List<Output> outputs,
      long unfinished) {}

  /** What a commit published, under the name and key of its input, and the attempt that made it. */
  record Output(Stored stored, long attempt) {}
}
