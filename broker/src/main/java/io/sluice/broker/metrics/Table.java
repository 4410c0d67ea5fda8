package io.sluice.broker.metrics;

import io.sluice.broker.bytes.ByteReader;
import io.sluice.broker.bytes.ByteWriter;
import io.sluice.broker.bytes.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Figures that are read a row at a time and written a column at a time, as the format demands. It
 * is filled on the loop, and then written off it.
 *
 * <p>A table outlives young collections, so its size decides how often scrapes bring on a full one.
 * A row is therefore no object: it is two references, and a varint in each column.
 */
final class Table<T> {
  private static final int PAGE_ROWS = 256;

  /** Most figures take one byte. */
  private static final int FIRST_COLUMN_BYTES = PAGE_ROWS + 32;

  private record Page(
      List<Labels> partitions, List<@Nullable Name> groups, List<ByteWriter> columns) {
    void write(Column<?> column, ByteReader values, MetricText text) {
      for (int row = 0; row < partitions.size(); row++) {
        column.writeSample(text, partitions.get(row), groups.get(row), values.readVarint());
      }
    }
  }

  private final List<Column<T>> columns;
  private final List<Page> pages = new ArrayList<>();
  private int rows;

  Table(List<Column<T>> columns) {
    this.columns = columns;
  }

  void add(Labels partition, @Nullable Name group, T subject) {
    if (rows++ % PAGE_ROWS == 0) {
      pages.add(
          new Page(
              new ArrayList<>(PAGE_ROWS),
              new ArrayList<>(PAGE_ROWS),
              columns.stream().map(column -> new ByteWriter(FIRST_COLUMN_BYTES)).toList()));
    }
    Page page = pages.get(pages.size() - 1);
    page.partitions.add(partition);
    page.groups.add(group);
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
        ByteWriter values = page.columns.get(index);
        pieces.add(text -> page.write(column, values.reader(), text));
      }
    }
    return pieces;
  }
}
