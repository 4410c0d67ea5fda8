// Message IDs as the API has them. Their 64-bit parts are strings, and are compared as BigInts.

export const MAX_PART = 2n ** 64n - 1n;

export const partitionOf = (id) => id.partition ?? 0;

/** Writes an ID as the command line does: 'ms-seq', after the partition if that is not 0. */
export const idText = ({ partition, ms = 0, seq = 0 }) =>
  `${Number(partition) ? `${partition}:` : ''}${ms}-${seq}`;

export const ID_EXAMPLE = '1700000000000-0, or 3:1700000000000-0 in partition 3';

/** Returns undefined for anything but an ID. */
export function parseId(text = '') {
  const [, partition = 0, ms, seq] =
    text.trim().match(/^(?:(\d{1,4}):)?(\d{1,20})-(\d{1,20})$/) ?? [];
  if (!ms || BigInt(ms) > MAX_PART || BigInt(seq) > MAX_PART) return undefined;
  return { partition: Number(partition), ms: String(BigInt(ms)), seq: String(BigInt(seq)) };
}

export const timeOf = (id) => Number(id.ms ?? 0);

/** Orders the IDs of all partitions by time. */
export function compareIds(a, b) {
  const by = (part) => Number(BigInt(a[part] ?? 0) - BigInt(b[part] ?? 0));
  return by('ms') || by('seq') || by('partition');
}
