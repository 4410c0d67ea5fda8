/**
 * The client side of {@code sluice import}: it reads Redis, and brings a broker's copies in line.
 */
@NullMarked
package io.sluice.broker.importing;

import org.jspecify.annotations.NullMarked;
