/** The port for Redis clients: decode, call the engine, encode. */
@NullMarked
package io.sluice.broker.resp;

import org.jspecify.annotations.NullMarked;
