/**
 * Runs operations in order on one thread, journals their effects and holds their replies until
 * those are durable.
 */
@NullMarked
package io.sluice.broker.engine;

import org.jspecify.annotations.NullMarked;
