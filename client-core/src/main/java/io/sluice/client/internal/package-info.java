/** The connection under the SDKs. It is not for applications, and may change in any release. */
@NullMarked
package io.sluice.client.internal;

import org.jspecify.annotations.NullMarked;
