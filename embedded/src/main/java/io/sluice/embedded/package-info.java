/** A real broker in the JVM of a test. */
@NullMarked
package io.sluice.embedded;

import org.jspecify.annotations.NullMarked;
