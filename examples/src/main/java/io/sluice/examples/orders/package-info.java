/** An order pipeline on the Java SDKs. Begin with {@code OrderPipeline}. */
@NullMarked
package io.sluice.examples.orders;

import org.jspecify.annotations.NullMarked;
