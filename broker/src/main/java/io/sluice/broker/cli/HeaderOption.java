package io.sluice.broker.cli;

import io.sluice.client.Header;
import java.util.ArrayList;
import java.util.List;

/** Reads and writes a header as {@code NAME=VALUE}. */
final class HeaderOption {
  private HeaderOption() {}

  static List<Header> parse(String option, List<String> texts) {
    List<Header> headers = new ArrayList<>();
    for (String text : texts) {
      int equals = text.indexOf('=');
      if (equals < 1) {
        throw new IllegalArgumentException("%s %s is not NAME=VALUE.".formatted(option, text));
      }
      headers.add(Header.of(text.substring(0, equals), text.substring(equals + 1)));
    }
    return List.copyOf(headers);
  }

  static String format(Header header) {
    return Printable.of(header.nameBytes()) + "=" + Printable.of(header.value());
  }
}
