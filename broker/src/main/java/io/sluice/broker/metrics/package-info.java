/** What Prometheus scrapes. */
@NullMarked
package io.sluice.broker.metrics;

import org.jspecify.annotations.NullMarked;
