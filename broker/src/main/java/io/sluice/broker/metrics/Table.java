package io.sluice.broker.metrics;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Figures that are read a row at a time and written a column at a time, as the format demands. Most
 * are small, so as varints a group's take about a tenth of the memory that the group does. It is
 * filled on the loop, and then written off it.
 */
final class Table<T> {
  private static final int PAGE_ROWS = 256;

  private record Page(List<Labels> rows, List<ByteWriter> columns) {}

  private final List<Column<T>> columns;
  private final List<Page> pages = new ArrayList<>();
  private int rows;

  Table(List<Column<T>> columns) {
    this.columns = columns;
  }

  void add(Labels labels, T subject) {
    if (rows++ % PAGE_ROWS == 0) {
      pages.add(
          new Page(
              new ArrayList<>(PAGE_ROWS),
              columns.stream().map(column -> new ByteWriter(PAGE_ROWS)).toList()));
    }
    Page page = pages.get(pages.size() - 1);
    page.rows.add(labels);
    for (int index = 0; index < columns.size(); index++) {
      page.columns.get(index).writeVarint(columns.get(index).figure().applyAsLong(subject));
    }
  }

  /** Returns steps that each write a bounded piece of the text, in order. */
  List<Consumer<MetricText>> pieces() {
    List<Consumer<MetricText>> pieces = new ArrayList<>();
    for (int index = 0; index < columns.size() && rows > 0; index++) {
      Column<T> column = columns.get(index);
      pieces.add(column::writeHeading);
      for (Page page : pages) {
        ByteReader values = page.columns.get(index).reader();
        pieces.add(
            text -> page.rows.forEach(row -> column.writeSample(text, row, values.readVarint())));
      }
    }
    return pieces;
  }
}
