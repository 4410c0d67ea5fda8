package io.sluice.consumer;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What a call did with one message. One message's outcome never affects the others. */
public enum Outcome {
  /** Done, and on disk. */
  OK,
  /** The group is not waiting for this message: it was acked already, perhaps by a retry. */
  NOT_PENDING,
  /**
   * The delivery is over: it was nacked, passed its deadline, or was taken back behind an earlier
   * message of its key.
   */
  STALE,
  /** A claim found that the message has not been idle for long enough. */
  NOT_IDLE,
  /** A claim found that the message has been deleted from the topic. */
  DELETED,
  /** A claim's reply was full, and the message is untouched. Claim it again. */
  REPLY_FULL,
  /** Claim only: it waits behind an earlier message of its key, or has used up its attempts. */
  HELD;

  static List<Outcome> fromWire(List<io.sluice.v1.Outcome> outcomes, int expected)
      throws InvalidProtocolBufferException {
    if (outcomes.size() != expected) {
      throw new InvalidProtocolBufferException("The outcomes do not match the request.");
    }
    List<Outcome> converted = new ArrayList<>(expected);
    for (io.sluice.v1.Outcome outcome : outcomes) {
      converted.add(
          switch (outcome) {
            case OUTCOME_OK -> OK;
            case OUTCOME_NOT_PENDING -> NOT_PENDING;
            case OUTCOME_STALE -> STALE;
            case OUTCOME_NOT_IDLE -> NOT_IDLE;
            case OUTCOME_DELETED -> DELETED;
            case OUTCOME_HELD -> HELD;
            case OUTCOME_REPLY_FULL -> REPLY_FULL;
            case OUTCOME_UNSPECIFIED, UNRECOGNIZED ->
                throw new InvalidProtocolBufferException("An outcome is newer than this SDK.");
          });
    }
    return Collections.unmodifiableList(converted);
  }
}
