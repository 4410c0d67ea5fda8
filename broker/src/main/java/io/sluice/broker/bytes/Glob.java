package io.sluice.broker.bytes;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pattern with {@code *}, {@code ?}, {@code [a-z]}, {@code [^a]} and backslash escapes. A match
 * takes at most the pattern's length times the name's, however many stars there are.
 */
public final class Glob {
  private static final int BYTE_VALUES = 256;

  /** The bytes that each step takes, or null for a star. */
  private final List<@Nullable BitSet> steps = new ArrayList<>();

  private final String pattern;
  private int at;

  /** A character of the pattern stands for one byte. */
  public Glob(String pattern) {
    this.pattern = pattern;
    while (at < pattern.length()) {
      char c = pattern.charAt(at++);
      BitSet step = new BitSet();
      switch (c) {
        case '?' -> step.set(0, BYTE_VALUES);
        case '[' -> readClass(step);
        case '\\' -> step.set(at < pattern.length() ? pattern.charAt(at++) : c);
        default -> step.set(c);
      }
      steps.add(c == '*' ? null : step);
    }
  }

  public boolean matches(Name name) {
    byte[] bytes = name.toByteArray();
    int step = 0;
    int afterStar = -1;
    int starEnd = 0;
    for (int i = 0; i < bytes.length; ) {
      BitSet takes = step < steps.size() ? steps.get(step) : null;
      if (takes == null && step < steps.size()) {
        afterStar = ++step;
        starEnd = i;
      } else if (takes != null && takes.get(bytes[i] & 0xFF)) {
        step++;
        i++;
      } else if (afterStar < 0) {
        return false;
      } else {
        // Only the latest star need take more: what an earlier one could reach, it can too.
        step = afterStar;
        i = ++starEnd;
      }
    }
    while (step < steps.size() && steps.get(step) == null) {
      step++;
    }
    return step == steps.size();
  }

  private void readClass(BitSet step) {
    boolean negated = pattern.startsWith("^", at);
    at += negated ? 1 : 0;
    while (at < pattern.length()) {
      char c = pattern.charAt(at++);
      if (c == ']') {
        break;
      }
      if (c == '\\' && at < pattern.length()) {
        step.set(pattern.charAt(at++));
      } else if (at + 1 < pattern.length() && pattern.charAt(at) == '-') {
        char other = pattern.charAt(at + 1);
        step.set(Math.min(c, other), Math.max(c, other) + 1);
        at += 2;
      } else {
        step.set(c);
      }
    }
    if (negated) {
      step.flip(0, BYTE_VALUES);
    }
  }
}
