package io.sluice.broker.cli;

/** Prints records as they are added, in bounded memory. */
interface Listing<T> {
  void add(T record);

  /** Prints all that has been added. */
  void flush();

  static <T> Listing<T> table(Layout<T> layout) {
    int rowsAlignedTogether = 20_000;
    Table table = new Table().row(layout.headings());
    return new Listing<>() {
      @Override
      public void add(T record) {
        if (table.row(layout.cells(record)).size() >= rowsAlignedTogether) {
          table.print();
        }
      }

      @Override
      public void flush() {
        table.print();
      }
    };
  }
}
