/** The streams, by key. */
@NullMarked
package io.sluice.broker.keyspace;

import org.jspecify.annotations.NullMarked;
