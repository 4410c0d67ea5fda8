package io.sluice.broker.engine;

import io.sluice.broker.bytes.Name;
import io.sluice.broker.delivery.Bounds;
import io.sluice.broker.delivery.Dispatch;
import io.sluice.broker.engine.Wait.Place;
import io.sluice.broker.stream.Group;
import io.sluice.broker.stream.IdleReads;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The readers of one group. Time alone can give some of them work, so it has a timer. */
final class GroupLine extends Line {
  private final Engine engine;
  private final Group group;
  private final Runnable onEmpty;
  private final Set<Place> places = new LinkedHashSet<>();
  private final Set<Place> retryTakers = new LinkedHashSet<>();
  private final NavigableMap<Long, Set<Place>> claimersByMinIdle = new TreeMap<>();
  private final Alarm alarm;
  private boolean closed;

  GroupLine(Engine engine, Group group, Runnable onEmpty) {
    this.engine = engine;
    this.group = group;
    this.onEmpty = onEmpty;
    this.alarm = new Alarm(engine, () -> engine.blockedReaders().lookAt(this));
  }

  /** Notes that the group is no longer where its readers found it, so all of them must wake. */
  void close() {
    closed = true;
  }

  @Override
  void add(Place place) {
    places.add(place);
    if (place.interest instanceof Interest.NewOrDue) {
      retryTakers.add(place);
    } else if (place.interest instanceof Interest.NewOrIdle idle) {
      claimersByMinIdle.computeIfAbsent(idle.minIdleMs(), ms -> new LinkedHashSet<>()).add(place);
    }
  }

  @Override
  void remove(Place place) {
    places.remove(place);
    retryTakers.remove(place);
    if (place.interest instanceof Interest.NewOrIdle idle) {
      claimersByMinIdle.computeIfPresent(
          idle.minIdleMs(), (ms, alike) -> alike.remove(place) && alike.isEmpty() ? null : alike);
    }
    if (places.isEmpty()) {
      alarm.cancel();
      if (!closed) {
        onEmpty.run();
      }
    }
  }

  @Override
  @Nullable Place nextToWake() {
    if (places.isEmpty()) {
      return null;
    }
    if (closed || group.isDiscarded()) {
      return first(places);
    }
    if (group.isPaused()) {
      return null;
    }
    long nowMs = engine.nowMs();
    if (group.hasPolicy()) {
      return nextDispatched(places, nowMs);
    }
    if (group.hasUnread()) {
      return first(places);
    }
    Place retryTaker = retryTakers.isEmpty() ? null : nextDispatched(retryTakers, nowMs);
    if (retryTaker != null) {
      return retryTaker;
    }
    return claimersByMinIdle.isEmpty() ? null : nextClaimer(nowMs);
  }

  private @Nullable Place nextDispatched(Set<Place> line, long nowMs) {
    Dispatch dispatch = Dispatch.of(group);
    Bounds bounds = engine.topics(group.stream().database()).bounds();
    dispatch.noteWaiting(line.size(), nowMs);
    long workMs = dispatch.nextWorkForAnyoneMs(bounds, nowMs);
    if (workMs <= nowMs) {
      return first(line);
    }
    if (dispatch.hasWorkForKeyHolders()) {
      dispatch.askForKeys(consumerOf(first(line)));
      for (Place place : line) {
        if (dispatch.hasWorkForKeysOf(consumerOf(place))) {
          return place;
        }
      }
    }
    alarm.ringBy(workMs);
    return null;
  }

  private static Name consumerOf(Place place) {
    return ((Interest.OfGroup) place.interest).consumer();
  }

  private @Nullable Place nextClaimer(long nowMs) {
    long leastIdleMs = claimersByMinIdle.firstKey();
    long idleSinceMs =
        IdleReads.idleSinceMs(group, leastIdleMs == 0 ? Long.MAX_VALUE : nowMs - leastIdleMs);
    if (idleSinceMs == Long.MAX_VALUE) {
      return null;
    }
    Place next =
        claimersByMinIdle.headMap(Math.max(0, nowMs - idleSinceMs), true).values().stream()
            .map(GroupLine::first)
            .min(Comparator.comparingLong(place -> place.ticket))
            .orElse(null);
    if (next == null && leastIdleMs < Long.MAX_VALUE - idleSinceMs) {
      alarm.ringBy(idleSinceMs + leastIdleMs);
    }
    return next;
  }

  private static Place first(Set<Place> line) {
    return line.iterator().next();
  }
}
