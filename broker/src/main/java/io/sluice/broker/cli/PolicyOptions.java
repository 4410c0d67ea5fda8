package io.sluice.broker.cli;

import io.sluice.client.Policy;
import io.sluice.protocol.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Changes to a group's policy, as options. */
final class PolicyOptions {
  /** People see each setting under the name of its option. */
  static final Layout<Policy> LAYOUT =
      new Layout<Policy>()
          .detail("ack_deadline_ms", Policy::ackDeadline)
          .shownAs(policy -> policy.ackDeadline().map(Units::format))
          .detail("max_attempts", Policy::maxAttempts)
          .shownAs(
              policy -> policy.maxAttempts().orElse(0) == 0 ? "no limit" : policy.maxAttempts())
          .detail("backoff_ms", Policy::backoff)
          .shownAs(policy -> policy.backoff().map(Units::format))
          .detail("max_backoff_ms", Policy::maxBackoff)
          .shownAs(policy -> policy.maxBackoff().map(Units::format))
          .detail("max_in_flight", Policy::maxInFlight)
          .detail("max_held", Policy::maxHeld)
          .detail("order_by", PolicyOptions::orderOf)
          .shownAs(policy -> orderOf(policy).orElse("(unordered)"))
          .detail(
              "filter", policy -> MessageLayouts.HEADER.ofAll(policy.filter().orElse(List.of())))
          .shownAs(
              policy ->
                  policy.filter().orElse(List.of()).stream().map(HeaderOption::format).toList())
          .detail("consumer_expiry_ms", Policy::consumerExpiry)
          .shownAs(
              policy ->
                  policy
                      .consumerExpiry()
                      .map(time -> time.isZero() ? "never" : Units.format(time)));

  @Option(
      names = "--ack-deadline",
      paramLabel = "TIME",
      description = "How long a consumer has to ack, nack or extend. At first: 30s.")
  @Nullable String ackDeadline;

  @Option(
      names = "--max-attempts",
      paramLabel = "N",
      description =
          "Failed attempts before a message goes to dead letters. 0: never. At first: 10.")
  @Nullable String maxAttempts;

  @Option(
      names = "--backoff",
      paramLabel = "TIME",
      description = "The wait after a first failure, which doubles with each. At first: 1s.")
  @Nullable String backoff;

  @Option(
      names = "--max-backoff",
      paramLabel = "TIME",
      description = "The longest such wait. At first: 5m.")
  @Nullable String maxBackoff;

  @Option(
      names = "--max-in-flight",
      paramLabel = "N",
      description = "The most messages of a partition that consumers have. At first: 250000.")
  @Nullable String maxInFlight;

  @Option(
      names = "--max-held",
      paramLabel = "N",
      description = "The most of a partition that wait for a retry or their key. At first: 100000.")
  @Nullable String maxHeld;

  @Option(
      names = "--order-by",
      paramLabel = "FIELD",
      description = "Keeps order by key, value or a header of this name. At first: key.")
  @Nullable String orderBy;

  @Option(names = "--unordered", description = "Delivers with no regard to keys.")
  boolean unordered;

  @Option(
      names = "--filter",
      paramLabel = "NAME=VALUE",
      description =
          "Delivers only messages with this header. Repeat it to accept other values or to require other names. It replaces the whole filter.")
  List<String> filter = new ArrayList<>();

  @Option(names = "--no-filter", description = "Delivers every message.")
  boolean noFilter;

  @Option(
      names = "--consumer-expiry",
      paramLabel = "TIME",
      description = "Forgets a consumer that has been idle this long. 0s: never. At first: 1h.")
  @Nullable String consumerExpiry;

  @Option(
      names = "--no-policy",
      description = "Removes the policy, so that the group behaves as in Redis.")
  boolean noPolicy;

  /** Returns what to change, which is nothing with {@code --no-policy}. */
  Policy toChanges() {
    Main.refuseBoth(orderBy != null, "--order-by", unordered, "--unordered");
    Main.refuseBoth(!filter.isEmpty(), "--filter", noFilter, "--no-filter");
    Policy policy = Policy.EMPTY;
    if (ackDeadline != null) {
      policy = policy.withAckDeadline(delay("--ack-deadline", ackDeadline, 1));
    }
    if (maxAttempts != null) {
      policy = policy.withMaxAttempts(count("--max-attempts", maxAttempts, 0));
    }
    if (backoff != null) {
      policy = policy.withBackoff(delay("--backoff", backoff, 0));
    }
    if (maxBackoff != null) {
      policy = policy.withMaxBackoff(delay("--max-backoff", maxBackoff, 0));
    }
    if (maxInFlight != null) {
      policy = policy.withMaxInFlight(count("--max-in-flight", maxInFlight, 1));
    }
    if (maxHeld != null) {
      policy = policy.withMaxHeld(count("--max-held", maxHeld, 1));
    }
    if (orderBy != null) {
      policy = policy.withOrderBy(orderBy);
    }
    if (unordered) {
      policy = policy.withOrdered(false);
    }
    if (noFilter || !filter.isEmpty()) {
      policy = policy.withFilter(HeaderOption.parse("--filter", filter));
    }
    if (consumerExpiry != null) {
      policy =
          policy.withConsumerExpiry(
              Units.time(
                  "--consumer-expiry", consumerExpiry, 0, Policy.MAX_CONSUMER_EXPIRY.toMillis()));
    }
    Main.refuseBoth(noPolicy, "--no-policy", !policy.equals(Policy.EMPTY), "a policy's settings");
    return policy;
  }

  private static Optional<String> orderOf(Policy policy) {
    return policy.ordered().orElse(true)
        ? policy.orderBy().or(() -> Optional.of("key"))
        : Optional.empty();
  }

  private static Duration delay(String option, String text, long minMs) {
    return Units.time(option, text, minMs, Limits.MAX_DELAY_MS);
  }

  private static int count(String option, String text, int min) {
    return Units.count(option, text, min, Integer.MAX_VALUE);
  }
}
