package io.sluice.client;

/**
 * What a redrive did.
 *
 * @param redriven how many dead letters went back to the group
 * @param skipped how many stayed: they are another group's, or the group has them pending, or it
 *     has been moved back and is yet to reach them
 */
public record RedriveResult(long redriven, long skipped) {}
