import { addDays } from '../../../shared/calendar.ts';
import { type BankLine, getBankDate, type Payout } from '../model/bank.ts';
import { currenciesConflict } from '../model/currency.ts';
import type { MoneyRecord } from '../model/record.ts';
import type { Match } from './comparison.ts';
import { collectRecords } from './grouping.ts';
import { listNamedProviders, namesAnotherPayout } from './providers.ts';

// Payouts and bank lines of one amount form a graph, with an edge wherever a line could be a payout. A pair is matched
// only if both of its records have a partner in every largest pairing. Which of two equal payouts is which line then
// changes nothing. If one of the two has no line, nobody can say which one is missing, and both stay open.

type Edges = Map<MoneyRecord, MoneyRecord[]>;
type Partners = Map<MoneyRecord, MoneyRecord>;

/** With more payouts of one amount than this, the rule gives up on that amount, and they all stay open. */
const MAX_PAYOUTS_OF_ONE_AMOUNT = 500;

/** Finds a largest pairing, by augmenting paths. Each record maps to its partner. */
function findLargestPairing(payouts: MoneyRecord[], edges: Edges): Partners {
  const partners: Partners = new Map();
  function findPartner(payout: MoneyRecord, tried: Set<MoneyRecord>): boolean {
    const lines = edges.get(payout)!;
    const line =
      lines.find((one) => !partners.has(one)) ??
      lines.find((one) => !tried.has(one) && findPartner(partners.get(one)!, tried.add(one)));
    if (line) partners.set(line, payout).set(payout, line);
    return line !== undefined;
  }
  for (const payout of payouts) findPartner(payout, new Set());
  return partners;
}

/** Finds the records that some other largest pairing would leave without a partner. */
function findDoubtful(edges: Edges, partners: Partners): Set<MoneyRecord> {
  const doubtful = new Set([...edges.keys()].filter((record) => !partners.has(record)));
  // A set's loop also visits what is added during it.
  for (const record of doubtful) for (const other of edges.get(record)!) doubtful.add(partners.get(other)!);
  return doubtful;
}

function buildGraph(
  payouts: Payout[],
  lines: BankLine[],
  fits: (payout: Payout, line: BankLine) => boolean,
): Edges {
  const edges: Edges = new Map(lines.map((line) => [line, []]));
  for (const payout of payouts) {
    const fitting = lines.filter((line) => fits(payout, line));
    edges.set(payout, fitting);
    for (const line of fitting) edges.get(line)!.push(payout);
  }
  return edges;
}

function findCertainMatches(payouts: Payout[], edges: Edges): Match[] {
  const partners = findLargestPairing(payouts, edges);
  const doubtful = findDoubtful(edges, partners);
  return payouts
    .filter((payout) => !doubtful.has(payout) && !doubtful.has(partners.get(payout)!))
    .map((payout) => ({ rule: 'amountAndDate', ours: [payout], theirs: [partners.get(payout)!] }));
}

/** Matches payouts with bank lines of the same amount, and gives the candidates of those that it cannot decide. */
export function matchByAmountAndDate(
  allPayouts: Payout[],
  allLines: BankLine[],
  withinDays: number,
): { matches: Match[]; candidates: Edges } {
  const groupByAmount = <One extends MoneyRecord>(records: One[]): Map<bigint, One[]> =>
    Map.groupBy(
      records.toSorted((a, b) => getBankDate(a).localeCompare(getBankDate(b))),
      ({ amount }) => amount,
    );
  const linesByAmount = groupByAmount(allLines);
  const matches: Match[] = [];
  const candidates: Edges = new Map();

  for (let [amount, payouts] of groupByAmount(allPayouts)) {
    let lines = linesByAmount.get(amount);
    if (!lines || payouts.length > MAX_PAYOUTS_OF_ONE_AMOUNT) continue;
    const providers = new Map(lines.map((line) => [line, listNamedProviders(line)]));
    // A provider hears of a return only after the bank has booked it.
    const firstDays = new Map(
      payouts.map((one) => [one, addDays(getBankDate(one), one.payout.isReversal ? -withinDays : 0)]),
    );
    const lastDays = new Map(payouts.map((payout) => [payout, addDays(getBankDate(payout), withinDays)]));
    const isPossible = (payout: Payout, line: BankLine): boolean =>
      !currenciesConflict(payout.currency, line.currency) &&
      getBankDate(line) >= firstDays.get(payout)! &&
      getBankDate(line) <= lastDays.get(payout)!;
    const isFromProvider = (payout: Payout, line: BankLine): boolean =>
      isPossible(payout, line) &&
      providers.get(line)!.includes(payout.payout.provider) &&
      !namesAnotherPayout(line, payout);
    const couldBe = (payout: Payout, line: BankLine): boolean =>
      isFromProvider(payout, line) || (isPossible(payout, line) && providers.get(line)!.length === 0);

    // A line that names the provider comes before one that names nobody.
    for (const fits of [isFromProvider, couldBe]) {
      const found = findCertainMatches(payouts, buildGraph(payouts, lines, fits));
      const taken = collectRecords(found);
      payouts = payouts.filter((payout) => !taken.has(payout));
      lines = lines.filter((line) => !taken.has(line));
      matches.push(...found);
    }
    for (const [record, others] of buildGraph(payouts, lines, couldBe))
      if (others.length > 0) candidates.set(record, others);
  }
  return { matches, candidates };
}
