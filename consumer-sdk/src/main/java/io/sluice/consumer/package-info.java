/** Consumes messages. Start at {@link io.sluice.consumer.Consumer}. */
@NullMarked
package io.sluice.consumer;

import org.jspecify.annotations.NullMarked;
