package io.sluice.broker.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows that are printed in aligned columns. Every cell is made {@link Printable}. */
final class Table {
  private static final int GAP = 2;

  private final List<List<String>> rows = new ArrayList<>();
  private int[] widths = {};

  Table row(Object... cells) {
    List<String> row = Arrays.stream(cells).map(cell -> Printable.of(cell.toString())).toList();
    if (widths.length < row.size()) {
      widths = Arrays.copyOf(widths, row.size());
    }
    for (int column = 0; column < row.size(); column++) {
      widths[column] = Math.max(widths[column], widthOf(row.get(column)));
    }
    rows.add(row);
    return this;
  }

  int size() {
    return rows.size();
  }

  /** Prints the rows and forgets them. Later ones get columns that are at least as wide. */
  void print() {
    StandardOutput out = new StandardOutput();
    rows.forEach(row -> out.write((lineOf(row) + "\n").getBytes(UTF_8)));
    rows.clear();
    out.flush();
  }

  /** Leaves out the columns that do not fit whole, since a number that is cut reads as another. */
  List<String> lines(int maxWidth) {
    int fitting = 0;
    for (int used = 0; fitting < widths.length && used + widths[fitting] <= maxWidth; fitting++) {
      used += widths[fitting] + GAP;
    }
    int columns = fitting;
    return rows.stream().map(row -> lineOf(row.subList(0, Math.min(columns, row.size())))).toList();
  }

  private String lineOf(List<String> row) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < row.size(); column++) {
      String cell = row.get(column);
      line.append(cell).append(" ".repeat(widths[column] - widthOf(cell) + GAP));
    }
    return line.toString().stripTrailing();
  }

  private static int widthOf(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
