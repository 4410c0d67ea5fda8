/** Publishes messages. Start at {@link io.sluice.producer.Producer}. */
@NullMarked
package io.sluice.producer;

import org.jspecify.annotations.NullMarked;
