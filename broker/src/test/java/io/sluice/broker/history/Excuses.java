package io.sluice.broker.history;

import io.sluice.broker.history.History.Claim;
import io.sluice.broker.history.History.Send;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells why one group's deliveries may have ended without their consumers' knowing. */
final class Excuses {
  enum Excuse {
    /**
     * An ack deadline has gone by since the consumer asked. A handler cannot see when its
     * subscription was last extended, so only one with a deadline longer than the run lacks this.
     */
    DEADLINE,
    /** A subscription's connection was cut, or a broker killed. Other deliveries outlive both. */
    LOST_CONNECTION,
    /** A claim took a message of the key, or may have. */
    CLAIM,
    /** A Redis worker that had the message earlier has acked it. */
    LATE_XACK
  }

  /** How long a broker may go on serving a read whose connection is gone. */
  private static final long LINGER_US = 2_000_000;

  private final List<History.Fault> faults;
  private final Map<String, Send> firstSends = new HashMap<>();
  private final Map<String, List<Claim>> claimsByKey = new HashMap<>();
  private final List<Claim> unansweredClaims = new ArrayList<>();
  private final Map<String, List<Handling>> redisAcks;

  Excuses(History history, History.Group group) {
    faults = history.faults();
    for (Send send : history.sends()) {
      firstSends.merge(send.name(), send, (a, b) -> a.startUs() <= b.startUs() ? a : b);
    }
    for (Claim claim : group.claims()) {
      if (claim.taken() == null) {
        unansweredClaims.add(claim);
      } else {
        claim.taken().forEach(name -> claimsOf(name).add(claim));
      }
    }
    // A claim that ends a message's last attempt returns nothing, and shows in the dead letter.
    for (History.DeadLetter letter : group.deadLetters()) {
      if (letter.error().contains("claimed")) {
        group.claims().stream()
            .filter(claim -> claim.startUs() <= letter.atUs() + History.CLOCK_SLACK_US)
            .forEach(claimsOf(letter.name())::add);
      }
    }
    redisAcks =
        group.handlings().stream()
            .filter(handling -> !handling.knowsAttempt() && handling.mayHaveAcked())
            .collect(Collectors.groupingBy(Handling::name));
  }

  boolean covers(Handling handling, long atUs) {
    return !of(handling, atUs).isEmpty();
  }

  Set<Excuse> of(Handling handling, long atUs) {
    Set<Excuse> excuses = EnumSet.noneOf(Excuse.class);
    long sinceUs = Math.max(handling.source().askedUs(), sentUs(handling.name()));
    if (atUs >= handling.earliestDeadlineUs()) {
      excuses.add(Excuse.DEADLINE);
    }
    if (handling.source().subscribed()
        && faultsBetween(sinceUs, atUs)
            .anyMatch(
                fault -> fault.client() == null || fault.client().equals(handling.consumer()))) {
      excuses.add(Excuse.LOST_CONNECTION);
    }
    if (Stream.concat(claimsOf(handling.name()).stream(), unansweredClaims.stream())
        .anyMatch(claim -> mayHaveTaken(claim, handling, sinceUs, atUs))) {
      excuses.add(Excuse.CLAIM);
    }
    if (redisAcks.getOrDefault(handling.name(), List.of()).stream()
        .anyMatch(other -> !other.equals(handling) && other.endUs() <= atUs)) {
      excuses.add(Excuse.LATE_XACK);
    }
    return excuses;
  }

  /** Tells whether a delivery may have been made by then, and have reached no consumer. */
  boolean mayHaveLostDelivery(String name, long atUs) {
    return faultsBetween(sentUs(name) - LINGER_US, atUs).findAny().isPresent();
  }

  private static boolean mayHaveTaken(Claim claim, Handling handling, long sinceUs, long atUs) {
    boolean broughtIt = claim.startUs() == handling.source().askedUs();
    long endUs = claim.endUs() + (claim.taken() == null ? LINGER_US : 0);
    return !broughtIt && claim.startUs() <= atUs && endUs >= sinceUs;
  }

  private Stream<History.Fault> faultsBetween(long fromUs, long toUs) {
    return faults.stream().filter(fault -> fault.startUs() <= toUs && fault.endUs() >= fromUs);
  }

  private long sentUs(String name) {
    return firstSends.containsKey(name) ? firstSends.get(name).startUs() : 0;
  }

  private List<Claim> claimsOf(String name) {
    Send send = firstSends.get(name);
    String key = send == null || send.key() == null ? "no key: " + name : send.key();
    return claimsByKey.computeIfAbsent(key, unused -> new ArrayList<>());
  }
}
