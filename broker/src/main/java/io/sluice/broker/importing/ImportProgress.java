package io.sluice.broker.importing;

import java.util.function.Supplier;

/** Hears how far an import has come. It is told often, and asks for the text only to show it. */
@FunctionalInterface
public interface ImportProgress {
  void show(Supplier<String> text);
}
