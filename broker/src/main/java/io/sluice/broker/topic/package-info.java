/** What a broker adds to streams: limits, idempotent publishing, deadlines and retries. */
@NullMarked
package io.sluice.broker.topic;

import org.jspecify.annotations.NullMarked;
