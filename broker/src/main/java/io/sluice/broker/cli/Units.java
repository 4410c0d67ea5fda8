package io.sluice.broker.cli;

import java.math.BigDecimal;
import java.math.RoundingMode;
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

  long parse(String option, String text) {
    Matcher amount = AMOUNT.matcher(text);
    Long factor = amount.matches() ? factorOf(amount.group(2)) : null;
    if (factor == null) {
      throw new IllegalArgumentException("%s %s is not %s.".formatted(option, text, expected));
    }
    BigDecimal number = new BigDecimal(amount.group(1));
    if (number.signum() == 0) {
      throw new IllegalArgumentException(
          "%s must be above 0. For no limit, leave it out.".formatted(option));
    }
    try {
      return number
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
