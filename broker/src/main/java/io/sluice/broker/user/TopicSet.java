package io.sluice.broker.user;

import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The names that any of some patterns match. Plain names cost one lookup however many there are.
 */
final class TopicSet {
  private static final byte STAR = '*';

  private final Set<Name> names = new HashSet<>();
  private final List<byte[]> wildcards = new ArrayList<>();
  private boolean all;

  void add(Name pattern) {
    byte[] bytes = pattern.toByteArray();
    long stars = IntStream.range(0, bytes.length).filter(i -> bytes[i] == STAR).count();
    if (stars == 0) {
      names.add(pattern);
    } else if (stars == bytes.length) {
      all = true;
    } else {
      wildcards.add(bytes);
    }
  }

  boolean isEverything() {
    return all;
  }

  boolean contains(Name name) {
    if (all || names.contains(name)) {
      return true;
    }
    byte[] bytes = name.toByteArray();
    for (byte[] pattern : wildcards) {
      if (matches(pattern, bytes)) {
        return true;
      }
    }
    return false;
  }

  /** Takes the leftmost place for each run between stars, which never spoils a later one. */
  private static boolean matches(byte[] pattern, byte[] name) {
    int at = 0;
    for (int from = 0, to; from <= pattern.length; from = to + 1) {
      for (to = from; to < pattern.length && pattern[to] != STAR; ) {
        to++;
      }
      int latest = name.length - (to - from);
      int start = to == pattern.length ? Math.max(at, latest) : at;
      int last = from == 0 ? Math.min(0, latest) : latest;
      while (start <= last && !Arrays.equals(pattern, from, to, name, start, start + to - from)) {
        start++;
      }
      if (start > last) {
        return false;
      }
      at = start + to - from;
    }
    return true;
  }
}
