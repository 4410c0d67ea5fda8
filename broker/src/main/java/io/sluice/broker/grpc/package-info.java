/** The gRPC port: decode, call the engine, encode. */
@NullMarked
package io.sluice.broker.grpc;

import org.jspecify.annotations.NullMarked;
