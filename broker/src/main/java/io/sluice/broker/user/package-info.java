/** Users and their grants, as stored state. */
@NullMarked
package io.sluice.broker.user;

import org.jspecify.annotations.NullMarked;
