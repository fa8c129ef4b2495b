import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';

const mix = (number, salt) => {
  let hash = Math.imul(number ^ salt, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
};
const two = (number) => String(number).padStart(2, '0');
export const yuan = (cents) =>
  `${cents < 0 ? '-' : ''}${Math.floor(Math.abs(cents) / 100)}.${two(Math.abs(cents) % 100)}`;

/** One order in a hundred differs: by its amount or its status, or by being on one side only. */
const FAULTS = ['amount', 'status', 'onlyOurs', 'onlyTheirs'];
export const faultOf = (index, seed = 1) => FAULTS[mix(index, seed) % 400];

function orderAt(index, side, seed) {
  const fault = faultOf(index, seed);
  if (fault === (side === 'ours' ? 'onlyTheirs' : 'onlyOurs')) return undefined;
  const random = mix(index, seed + 1);
  const second = random % 86_400;
  const changed = side === 'ours' && fault;
  return {
    index,
    order_no: `SO${2_027_000_000 + index}`,
    outer_order_no: `4200${String(mix(index, seed + 2)).padStart(10, '0')}${String(index % 1e8).padStart(8, '0')}`,
    cents: 1 + (mix(index, seed + 3) % 10 ** (3 + (random % 3))) + (changed === 'amount' ? 1 : 0),
    currency: 'CNY',
    status: changed === 'status' ? 'closed' : 'paid',
    time: `2027-01-01 ${two(Math.floor(second / 3600))}:${two(Math.floor(second / 60) % 60)}:${two(second % 60)}`,
  };
}

/** A side's orders, shuffled differently for each side, in constant memory. */
export function* orders(count, side, seed = 1) {
  const bits = Math.max(2, Math.ceil(Math.log2(count)));
  const mask = 2 ** bits - 1;
  const salt = mix(seed, side.length);
  for (let step = 0; step <= mask; step++) {
    let index = step;
    for (let round = 0; round < 3; round++) {
      index = (Math.imul(index, 0x2c1b3c6d) + salt) & mask;
      index ^= index >>> (bits >> 1);
    }
    const order = index < count && orderAt(index, side, seed);
    if (order) yield order;
  }
}

/** The number of keys that differ among `count` orders. */
export function planted(count, seed = 1) {
  let differing = 0;
  for (let index = 0; index < count; index++) if (faultOf(index, seed)) differing++;
  return differing;
}

export async function writeLines(path, lines, encode = (text) => text) {
  const file = createWriteStream(path);
  let piece = '';
  for (const line of lines) {
    piece += line;
    if (piece.length < 1 << 20) continue;
    if (!file.write(encode(piece))) await once(file, 'drain');
    piece = '';
  }
  await finished(file.end(encode(piece)));
}
