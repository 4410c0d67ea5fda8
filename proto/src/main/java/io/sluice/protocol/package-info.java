/** The parts of the protocol that the .proto files state in words, for the broker and the SDKs. */
@NullMarked
package io.sluice.protocol;

import org.jspecify.annotations.NullMarked;
