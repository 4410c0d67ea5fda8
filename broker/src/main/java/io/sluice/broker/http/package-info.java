/** The HTTP port: metrics and health. */
@NullMarked
package io.sluice.broker.http;

import org.jspecify.annotations.NullMarked;
