/** Who a client is, and what it may do. Every port asks here. */
@NullMarked
package io.sluice.broker.access;

import org.jspecify.annotations.NullMarked;
