/** Byte buffers and binary names, which every other package builds on. */
@NullMarked
package io.sluice.broker.bytes;

import org.jspecify.annotations.NullMarked;
