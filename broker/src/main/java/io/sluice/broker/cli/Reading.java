package io.sluice.broker.cli;

import io.sluice.client.Admin;
import io.sluice.client.GroupInfo;
import io.sluice.client.TopicInfo;
import io.sluice.protocol.Limits;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The broker's topics and groups at one moment. Two readings give rates. */
final class Reading {
  /** A group, with its rates a second. They are null until there are two readings of it. */
  record Row(
      Instant time,
      GroupInfo group,
      @Nullable BigDecimal published,
      @Nullable BigDecimal acked,
      @Nullable BigDecimal redelivered,
      String status) {}

  /** A group whose oldest unacked message is younger is keeping up, whatever its counts. */
  private static final Duration LATE = Duration.ofSeconds(5);

  private static final Duration SILENT = Duration.ofSeconds(10);

  /** A slow consumer may well ack nothing between two readings. */
  private static final Duration STALLED = Duration.ofMillis(Limits.DEFAULT_ACK_DEADLINE_MS);

  private static final Comparator<GroupInfo> WORST_FIRST =
      Comparator.comparingLong(Reading::backlog).thenComparing(GroupInfo::deadLetters).reversed();

  private final Instant time = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private final long nanos = System.nanoTime();
  private final Map<String, TopicInfo> topics = new HashMap<>();
  private final Map<List<String>, GroupInfo> groups = new LinkedHashMap<>();

  Reading(List<TopicInfo> topics, List<GroupInfo> groups) {
    topics.forEach(topic -> this.topics.put(topic.name(), topic));
    groups.forEach(group -> this.groups.put(keyOf(group), group));
  }

  /** Reads one topic, or with null every topic. */
  static Reading of(Admin admin, @Nullable String topic) {
    CompletableFuture<List<TopicInfo>> topics =
        topic == null ? admin.listTopics() : admin.describeTopic(topic).thenApply(List::of);
    CompletableFuture<List<GroupInfo>> groups =
        topic == null ? admin.listGroups() : admin.listGroups(topic);
    return new Reading(topics.join(), groups.join());
  }

  List<Row> rowsSince(@Nullable Reading earlier) {
    return groups.values().stream()
        .sorted(WORST_FIRST)
        .map(group -> rowOf(group, earlier))
        .toList();
  }

  /** Returns a table of one row: the time and the totals. */
  Table summarySince(@Nullable Reading earlier) {
    List<String> cells = new ArrayList<>();
    cells.add(DateTimeFormatter.ofPattern("HH:mm:ss").format(time.atZone(ZoneId.systemDefault())));
    cells.add("topics " + topics.size());
    cells.add("groups " + groups.size());
    cells.add("lag " + groups.values().stream().mapToLong(GroupInfo::lag).sum());
    cells.add("pending " + groups.values().stream().mapToLong(GroupInfo::pending).sum());
    if (earlier != null) {
      long published = totalRise(topics, earlier.topics, TopicInfo::published);
      long acked = totalRise(groups, earlier.groups, GroupInfo::acked);
      cells.add("in " + perSecond(published, earlier) + "/s");
      cells.add("acked " + perSecond(acked, earlier) + "/s");
    }
    return new Table().row(cells.toArray());
  }

  private Row rowOf(GroupInfo group, @Nullable Reading earlier) {
    GroupInfo before = earlier == null ? null : earlier.groups.get(keyOf(group));
    if (earlier == null || before == null) {
      return new Row(time, group, null, null, null, statusOf(group, null));
    }
    return new Row(
        time,
        group,
        perSecond(
            rise(
                topics.get(group.topic()), earlier.topics.get(group.topic()), TopicInfo::published),
            earlier),
        perSecond(rise(group, before, GroupInfo::acked), earlier),
        perSecond(rise(group, before, GroupInfo::redelivered), earlier),
        statusOf(group, before));
  }

  /** Says why the group is behind, if it is. The console's diagnosis.js has the same states. */
  static String statusOf(GroupInfo group, @Nullable GroupInfo before) {
    boolean late = isAsOldAs(group, LATE);
    if (group.paused()) {
      return "paused";
    }
    if (late && group.held() > 0 && group.policy().isEmpty()) {
      return "unclaimed";
    }
    if (backlog(group) > 0 && group.inFlight() == 0 && group.consumerCount() == 0) {
      return "no-consumers";
    }
    if (!late) {
      return group.deadLetters() > 0 ? "dead-letters" : "keeping-up";
    }
    if (group.atLimit()) {
      return "at-a-limit";
    }
    if (before == null) {
      return group.held() > 0 ? "held" : "behind";
    }
    return statusOfLate(group, before);
  }

  private static String statusOfLate(GroupInfo group, GroupInfo before) {
    long deliverable = backlog(group) - group.inFlight() - group.held();
    boolean silent = group.delivered() == before.delivered() && isAsOldAs(group, SILENT);
    if (group.inFlight() == 0 && deliverable > 0 && silent) {
      return "not-consuming";
    }
    if (group.inFlight() > 0 && group.acked() == before.acked() && isAsOldAs(group, STALLED)) {
      return "stalled";
    }
    long growth = backlog(group) - backlog(before);
    if (growth > 0 && deliverable > group.held()) {
      return "falling-behind";
    }
    if (group.held() > 0) {
      return group.redelivered() > before.redelivered() ? "retrying" : "held";
    }
    return growth > 0 ? "falling-behind" : growth < 0 ? "catching-up" : "behind";
  }

  private static boolean isAsOldAs(GroupInfo group, Duration age) {
    return backlog(group) > 0 && group.oldestUnacked().compareTo(age) >= 0;
  }

  private static long backlog(GroupInfo group) {
    return group.lag() + group.pending();
  }

  private static List<String> keyOf(GroupInfo group) {
    return List.of(group.topic(), group.name());
  }

  private static <K, T> long totalRise(Map<K, T> now, Map<K, T> before, ToLongFunction<T> counter) {
    return now.entrySet().stream()
        .mapToLong(each -> rise(each.getValue(), before.get(each.getKey()), counter))
        .sum();
  }

  /** A counter that is new, or has fallen since the broker restarted, has risen from zero. */
  private static <T> long rise(@Nullable T now, @Nullable T before, ToLongFunction<T> counter) {
    long count = now == null ? 0 : counter.applyAsLong(now);
    long earlier = before == null ? 0 : counter.applyAsLong(before);
    return count < earlier ? count : count - earlier;
  }

  private BigDecimal perSecond(long count, Reading earlier) {
    double rate = count * 1e9 / Math.max(1, nanos - earlier.nanos);
    return BigDecimal.valueOf(rate)
        .setScale(count == 0 || rate >= 10 ? 0 : 1, RoundingMode.HALF_UP);
  }
}
