/**
 * Streams with consumer groups, as Redis defines them. No I/O, threads or clock: the time arrives
 * as an argument, and every change leaves through {@link io.sluice.broker.stream.StreamEffects}.
 */
@NullMarked
package io.sluice.broker.stream;

import org.jspecify.annotations.NullMarked;
