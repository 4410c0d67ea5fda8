/** Benchmarks that run Sluice and its peers side by side, taking turns on one machine. */
@NullMarked
package io.sluice.bench;

import org.jspecify.annotations.NullMarked;
