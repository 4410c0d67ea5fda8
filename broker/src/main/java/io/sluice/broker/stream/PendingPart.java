package io.sluice.broker.stream;

/** The pending entries of one tile that are in the same state. */
public record PendingPart(Tile ids, Delivery delivery) {}
