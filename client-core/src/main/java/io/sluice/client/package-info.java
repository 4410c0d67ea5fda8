/** The types that both SDKs share, and the admin client. */
@NullMarked
package io.sluice.client;

import org.jspecify.annotations.NullMarked;
