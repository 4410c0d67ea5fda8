package io.sluice.broker.cli;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes amounts such as {@code 7d} and {@code 1.5g}. */
enum Units {
  /** A bare number is refused: a wrong guess at its unit could delete a topic's messages. */
  MILLISECONDS(
      "a time such as 500ms, 90s, 30m, 12h or 7d",
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L)),
  BYTES(
      "a size such as 4096, 64k, 500m, 1.5g or 2t",
      Map.of("", 1L, "k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40)),
  MESSAGES("a number such as 1000", Map.of("", 1L));

  private static final Pattern AMOUNT = Pattern.compile("(\\d+(?:\\.\\d+)?)([a-zA-Z]*)");

  private final String expected;

  @SuppressWarnings("ImmutableEnumChecker") // From Map.of.
  private final Map<String, Long> factors;

  Units(String expected, Map<String, Long> factors) {
    this.expected = expected;
    this.factors = factors;
  }

  static Duration time(String option, String text, long minMs, long maxMs) {
    return Duration.ofMillis(MILLISECONDS.parse(option, text, minMs, maxMs));
  }

  static int count(String option, String text, int min, int max) {
    return (int) MESSAGES.parse(option, text, min, max);
  }

  static String format(Duration time) {
    return time.isZero() ? "0s" : MILLISECONDS.format(time.toMillis());
  }

  /** Writes a measured time, rounded down to the unit in which it has at least two digits. */
  static String roughly(Duration time) {
    long ms = time.toMillis();
    long unit =
        MILLISECONDS.factors.values().stream()
            .filter(each -> ms >= 10 * each)
            .max(Long::compare)
            .orElse(1L);
    return format(Duration.ofMillis(ms / unit * unit));
  }

  /** Writes a measured size in one word, as in {@code 1.5g}. */
  static String roughSize(long bytes) {
    int power = (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
    return power == 0
        ? Long.toString(bytes)
        : String.format(
            Locale.ROOT, "%.1f%c", bytes / (double) (1L << (10 * power)), " kmgtpe".charAt(power));
  }

  /** Reads a limit, which cannot be zero. */
  long parse(String option, String text) {
    long amount = amountOf(option, text);
    if (amount == 0) {
      throw new IllegalArgumentException(
          "%s must be above 0. For no limit, leave it out.".formatted(option));
    }
    return amount;
  }

  long parse(String option, String text, long min, long max) {
    long amount = text.equals("0") ? 0 : amountOf(option, text);
    if (amount < min || amount > max) {
      throw new IllegalArgumentException(
          "%s must be from %s to %s.".formatted(option, min == 0 ? "0" : format(min), format(max)));
    }
    return amount;
  }

  private long amountOf(String option, String text) {
    Matcher amount = AMOUNT.matcher(text);
    Long factor = amount.matches() ? factorOf(amount.group(2)) : null;
    // "1.000" messages could mean one or a thousand.
    if (factor == null || (this == MESSAGES && text.contains("."))) {
      throw new IllegalArgumentException("%s %s is not %s.".formatted(option, text, expected));
    }
    try {
      return new BigDecimal(amount.group(1))
          .multiply(BigDecimal.valueOf(factor))
          .setScale(0, RoundingMode.CEILING)
          .longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("%s %s is too large.".formatted(option, text), e);
    }
  }

  /** A time's unit must be in lower case, since 6M may well be meant as months. */
  private @Nullable Long factorOf(String unit) {
    return factors.get(this == BYTES ? unit.toLowerCase(Locale.ROOT) : unit);
  }

  /** Writes an amount above zero in the largest unit that leaves it whole. */
  String format(long amount) {
    Map.Entry<String, Long> unit =
        factors.entrySet().stream()
            .filter(each -> amount % each.getValue() == 0)
            .max(Map.Entry.comparingByValue())
            .orElseThrow();
    return amount / unit.getValue() + unit.getKey();
  }
}
