package io.sluice.broker.cli;

import io.sluice.client.Grant;
import io.sluice.client.Grant.Right;
import io.sluice.client.UserChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Option;

/** Grants to give a user, as options. */
final class GrantOptions {
  @Option(
      names = "--monitor",
      paramLabel = "PATTERN",
      description =
          "May see these topics' counts, groups and lag. In a pattern, * is any text: quote it. Each of these options may be repeated.")
  List<String> monitor = new ArrayList<>();

  @Option(names = "--publish", paramLabel = "PATTERN", description = "May publish to these topics.")
  List<String> publish = new ArrayList<>();

  @Option(
      names = "--consume",
      paramLabel = "PATTERN",
      description = "May read and consume these topics.")
  List<String> consume = new ArrayList<>();

  @Option(
      names = "--admin",
      paramLabel = "PATTERN",
      description =
          "May do anything with these topics. With '*', may manage users and take backups.")
  List<String> admin = new ArrayList<>();

  boolean anyGiven() {
    return !grants().isEmpty();
  }

  UserChange addTo(UserChange change) {
    UserChange granted = change;
    for (Grant grant : grants()) {
      granted = granted.grant(grant);
    }
    return granted;
  }

  /** Reads what {@link Grant#toString} writes. */
  static Grant parse(String option, String text) {
    for (Right right : Right.values()) {
      String prefix = nameOf(right) + ":";
      if (text.startsWith(prefix)) {
        return new Grant(right, text.substring(prefix.length()));
      }
    }
    throw new IllegalArgumentException(
        "%s %s is not RIGHT:PATTERN, such as 'consume:orders.*'. The rights are monitor, publish, consume and admin."
            .formatted(option, text));
  }

  static String nameOf(Right right) {
    return right.name().toLowerCase(Locale.ROOT);
  }

  private List<Grant> grants() {
    List<Grant> grants = new ArrayList<>();
    monitor.forEach(pattern -> grants.add(Grant.monitor(pattern)));
    publish.forEach(pattern -> grants.add(Grant.publish(pattern)));
    consume.forEach(pattern -> grants.add(Grant.consume(pattern)));
    admin.forEach(pattern -> grants.add(Grant.admin(pattern)));
    return grants;
  }
}
