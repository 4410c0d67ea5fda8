package io.sluice.broker.cli;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The one description of a kind of record, from which come its JSON, its row in a listing and its
 * page in a {@code show}. Each method that adds to it returns a changed copy.
 *
 * <p>A value is null, a number, a boolean, bytes, a {@link Duration}, an {@link Item}, a list or an
 * {@link Optional} of those, or else is taken as its text.
 */
final class Layout<T> {
  /** Reads a value from a record. */
  @FunctionalInterface
  interface Getter<T> {
    @Nullable Object get(T record);
  }

  /**
   * One value of a record.
   *
   * @param name its name in JSON, which scripts rely on
   * @param heading its column in a listing, if it has one
   * @param shown what people see in its place; null if they see nothing
   */
  record Field<T>(
      String name, @Nullable String heading, Getter<T> value, @Nullable Getter<T> shown) {}

  /** A record with its layout, as a value in another. */
  record Item<T>(Layout<T> layout, T record) {
    private void addTo(Table page, Table below) {
      layout.addPage(record, page, below);
    }

    private void addAsRow(Table table) {
      if (table.size() == 0) {
        table.row().row(layout.headings());
      }
      table.row(layout.cells(record));
    }
  }

  final List<Field<T>> fields;

  Layout() {
    this(List.of());
  }

  private Layout(List<Field<T>> fields) {
    this.fields = fields;
  }

  /** Adds a field that listings have too. */
  Layout<T> column(String heading, String name, Getter<T> value) {
    return with(new Field<>(name, heading, value, value));
  }

  /** Adds a field that a listing's table has no room for. */
  Layout<T> detail(String name, Getter<T> value) {
    return with(new Field<>(name, null, value, value));
  }

  Layout<T> jsonOnly(String name, Getter<T> value) {
    return with(new Field<>(name, null, value, null));
  }

  /** Has people see this in place of the field that was added last. */
  Layout<T> shownAs(Getter<T> shown) {
    Field<T> last = fields.get(fields.size() - 1);
    return new Layout<>(fields.subList(0, fields.size() - 1))
        .with(new Field<>(last.name(), last.heading(), last.value(), shown));
  }

  Item<T> of(T record) {
    return new Item<>(this, record);
  }

  List<Item<T>> ofAll(List<T> records) {
    return records.stream().map(this::of).toList();
  }

  Object[] headings() {
    return fields.stream().map(Field::heading).filter(Objects::nonNull).toArray();
  }

  Object[] cells(T record) {
    return fields.stream()
        .filter(field -> field.heading() != null)
        .map(field -> textOf(requireNonNull(field.shown()).get(record)))
        .toArray();
  }

  /** Prints a line for each field, and for each item of a list. A list of records goes below. */
  void printPage(T record) {
    Table page = new Table();
    Table below = new Table();
    addPage(record, page, below);
    page.print();
    below.print();
  }

  private void addPage(T record, Table page, Table below) {
    for (Field<T> field : fields) {
      if (field.shown() == null) {
        continue;
      }
      String label = field.name().replaceFirst("_ms$", "").replace('_', '-');
      Object value = unwrap(field.shown().get(record));
      if (value instanceof Item<?> inner) {
        inner.addTo(page, below);
      } else if (value instanceof List<?> list) {
        for (Object each : list) {
          if (each instanceof Item<?> inner) {
            inner.addAsRow(below);
          } else {
            page.row(label, textOf(each));
          }
        }
      } else {
        page.row(label, textOf(value));
      }
    }
  }

  static @Nullable Object unwrap(@Nullable Object value) {
    if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    }
    if (value instanceof OptionalInt number) {
      return number.isPresent() ? number.getAsInt() : null;
    }
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  private static String textOf(@Nullable Object wrapped) {
    Object value = unwrap(wrapped);
    String text;
    if (value instanceof Boolean flag) {
      text = flag ? "yes" : "no";
    } else if (value instanceof Duration time) {
      text = Units.roughly(time);
    } else if (value instanceof List<?> list) {
      text = list.stream().map(Layout::textOf).collect(Collectors.joining(" "));
    } else {
      text = Objects.toString(value, "");
    }
    // An empty cell would shift the columns after it for awk.
    return text.isEmpty() ? "-" : text;
  }

  private Layout<T> with(Field<T> field) {
    List<Field<T>> more = new ArrayList<>(fields);
    more.add(field);
    return new Layout<>(more);
  }
}
