/** How one group of one stream gives out its messages: deadlines, retries, and order by key. */
@NullMarked
package io.sluice.broker.delivery;

import org.jspecify.annotations.NullMarked;
