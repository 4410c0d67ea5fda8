package io.sluice.broker.parity;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A recorded reply, with wildcards for the values that vary. */
final class ReplyPattern {
  private static final Pattern WILDCARD =
      Pattern.compile("<(?:int|id|text|any|(\\d+)\\.\\.(\\d+)|lag (\\d+), Redis (\\w+))>");

  private ReplyPattern() {}

  static boolean matches(String recorded, Reply reply, boolean fromRedis) {
    StringBuilder regex = new StringBuilder();
    List<MatchResult> ranges = new ArrayList<>();
    int end = 0;
    for (Matcher wildcard = WILDCARD.matcher(recorded); wildcard.find(); end = wildcard.end()) {
      regex.append(Pattern.quote(recorded.substring(end, wildcard.start())));
      regex.append(regexFor(wildcard, fromRedis));
      if (wildcard.group(1) != null) {
        ranges.add(wildcard.toMatchResult());
      }
    }
    Matcher found =
        Pattern.compile(regex + Pattern.quote(recorded.substring(end))).matcher(reply.toString());
    boolean matches = found.matches();
    for (int i = 0; matches && i < ranges.size(); i++) {
      long value = Long.parseLong(found.group(i + 1));
      matches =
          value >= Long.parseLong(ranges.get(i).group(1))
              && value <= Long.parseLong(ranges.get(i).group(2));
    }
    return matches;
  }

  private static String regexFor(MatchResult wildcard, boolean fromRedis) {
    return switch (wildcard.group()) {
      case "<int>" -> "\\d+";
      case "<id>" -> "\"\\d{13}-\\d+\"";
      case "<text>" -> "\"[^\"]*\"";
      case "<any>" -> ".*";
      default -> wildcard.group(1) != null ? "(\\d+)" : wildcard.group(fromRedis ? 4 : 3);
    };
  }
}
