package io.sluice.broker.cli;

import java.util.List;
import picocli.CommandLine.Option;

/** The option of every command that reports something: tables for people, or JSON for scripts. */
final class OutputOption {
  @Option(names = "--json", description = "Prints a JSON object on a line for each record.")
  boolean json;

  <T> void show(Layout<T> layout, T record) {
    if (json) {
      list(layout, List.of(record));
    } else {
      layout.printPage(record);
    }
  }

  <T> void list(Layout<T> layout, List<T> records) {
    Listing<T> listing = listing(layout);
    records.forEach(listing::add);
    listing.flush();
  }

  <T> Listing<T> listing(Layout<T> layout) {
    return json ? new JsonLines<>(layout, new StandardOutput()) : Listing.table(layout);
  }
}
