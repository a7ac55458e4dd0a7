/**
 * Where a pending delivery stands at an ordered endpoint. Each ordering key has a line of what was published, and
 * another of what is being recovered. Messages without a key have the key `''`.
 */
export type Place = {
  key: string;
  /** Its message's number, and the lowest that is pending in its line. Null for a delivery that is in none. */
  seq: number | null;
  firstSeq: number | null;
  /** Recover queues in the order of failing, so until it has queued all, an earlier message may yet join the line. */
  incomplete: boolean;
  /** It has been taken out of its lane's reads until those before it have ended. */
  follows: boolean;
};

type Placed = { track: string; place?: Place | null };

/** The key of each request that is out. Null for one that started while the endpoint was not ordered. */
export type KeysOut = readonly (string | null)[];

/** Whether an earlier message of its line is pending. One that was sent by hand stands outside the order. */
export function isBehindInOrder({ track, place }: Placed): boolean {
  return track !== 'bypass' && place?.seq != null && place.firstSeq !== null && place.firstSeq < place.seq;
}

/** Those of these deliveries that may start together: each the first of its line, and no key with two requests out. */
export function sideBySide<Delivery extends Placed>(wanted: Delivery[], out: KeysOut): Delivery[] {
  if (out.includes(null)) return [];
  const taken = new Set(out);
  return wanted.filter((delivery) => {
    const { place } = delivery;
    if (!place || place.incomplete || isBehindInOrder(delivery) || taken.has(place.key)) return false;
    taken.add(place.key);
    return true;
  });
}

/**
 * The deliveries that a lane has read in vain, and should not read again. That costs two writes each, so a few are left
 * as they are while they hide nothing: while the read of `pageSize` had room to spare, and no probe has to be found.
 */
export function inTheWay<Delivery extends Placed>(
  read: Delivery[],
  { pageSize, breakerClosed }: { pageSize: number; breakerClosed: boolean },
): Delivery[] {
  const inView = read.filter(({ place }) => !place?.follows);
  return breakerClosed && inView.length < pageSize ? [] : inView.filter(isBehindInOrder);
}
