import { BlockList, isIPv4, isIPv6 } from 'node:net';

/** One spelling for each address. Undefined if it is none: `010.0.0.1` is octal to some programs and not to others. */
export function canonicalAddress(text: string): string | undefined {
  if (isIPv4(text)) return text;
  const bare = text.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  if (isIPv4(bare)) return bare;
  if (!isIPv6(bare)) return undefined;
  const address = new URL(`http://[${bare.split('%')[0]}]`).hostname.slice(1, -1);
  const mapped = /^::ffff:(\w+):(\w+)$/.exec(address)?.slice(1);
  const groups = mapped?.map((group) => Number.parseInt(group, 16));
  return groups?.flatMap((group) => [group >> 8, group & 255]).join('.') ?? address;
}

/** What a rate applies to: an IPv4 address, or the /64 that one IPv6 subscriber can pick addresses from. */
export function subscriberOf(address: string): string {
  if (!address.includes(':')) return address;
  const written = address.split(':').filter(Boolean).length;
  const groups = address.replace('::', ':0'.repeat(8 - written).concat(':')).split(':');
  return groups.filter(Boolean).slice(0, 4).join(':');
}

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv4(address) ? 'ipv4' : 'ipv6');

/** An address, or a range such as `10.0.0.0/8`. */
export function isNetwork(text: string): boolean {
  const [, address = '', bits = 0] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  return isIPv4(address) ? Number(bits) <= 32 : isIPv6(address) && Number(bits) <= 128;
}

const blockLists = new WeakMap<readonly string[], BlockList>();

function blockListOf(networks: readonly string[]): BlockList {
  if (!blockLists.has(networks)) {
    const list = new BlockList();
    for (const [address = '', bits] of networks.map((network) => network.split('/'))) {
      if (bits) list.addSubnet(address, Number(bits), familyOf(address));
      else list.addAddress(address, familyOf(address));
    }
    blockLists.set(networks, list);
  }
  return blockLists.get(networks)!;
}

/** Follows X-Forwarded-For back from the peer, for as long as the hop that wrote the entry is trusted. */
export function clientAddress(
  peer: string,
  forwardedFor: string | undefined,
  proxies: readonly string[],
): string {
  let client = canonicalAddress(peer) ?? peer;
  if (!forwardedFor || proxies.length === 0) return client;
  for (const entry of forwardedFor.split(',').reverse()) {
    const sender = canonicalAddress(entry.trim());
    if (!sender || !blockListOf(proxies).check(client, familyOf(client))) break;
    client = sender;
  }
  return client;
}
