/** The command line, and the wiring of a running broker. */
@NullMarked
package io.sluice.broker.cli;

import org.jspecify.annotations.NullMarked;
