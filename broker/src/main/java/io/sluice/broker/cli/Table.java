package io.sluice.broker.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows that are printed in aligned columns. Every cell is made {@link Printable}. */
final class Table {
  private static final int GAP = 2;

  private final List<List<String>> rows = new ArrayList<>();

  Table row(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> Printable.of(cell.toString())).toList());
    return this;
  }

  void print() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], widthOf(row.get(column)));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        line.append(cell).append(" ".repeat(widths[column] - widthOf(cell) + GAP));
      }
      System.out.println(line.toString().stripTrailing());
    }
  }

  private static int widthOf(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
