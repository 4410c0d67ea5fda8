/** The data directory and the journal's files. */
@NullMarked
package io.sluice.broker.storage;

import org.jspecify.annotations.NullMarked;
