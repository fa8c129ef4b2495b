import { defineScript } from '../redis/script.ts';
import chunked from '../redis/scripts/chunked.lua';
import type { Operation } from './operation.ts';
import type { ScanReply } from './paging.ts';
import finishLua from './scripts/finish-combination.lua';
import combination from './scripts/include/combination.lua';
import lifetimes from './scripts/include/lifetimes.lua';
import sift from './scripts/include/sift.lua';
import listLua from './scripts/list-draft.lua';
import readLua from './scripts/read-result.lua';
import scanLua from './scripts/scan-into-draft.lua';
import startLua from './scripts/start-combination.lua';

export type CombinationKeys = [
  draft: string,
  resultList: string,
  destination: string,
  destinationJournal: string,
  ...inputsAndJournals: string[],
];
export type CombinationArgs = [operation: Operation, output: 'count' | 'list' | 'store', limit: number];

/** For each journal in turn, its id and how many of its entries are accounted for. */
export type Marks = (string | number)[];

export type Ending =
  | ['counted', size: number]
  | ['listed', size: number, firstPage: string[]]
  | ['stored', size: number, firstScan: ScanReply]
  | ['tooMuchWork' | 'tooLarge' | 'tooSlow' | 'disturbed'];

export const startCombination = defineScript<
  CombinationKeys,
  [...CombinationArgs, smallVisits: number, maxVisits: number, journalId: string],
  Ending | ['large', sizes: number[], marks: Marks]
>(chunked, lifetimes, combination, startLua);

export const scanIntoDraft = defineScript<
  [draft: string, source: string, ...filters: string[]],
  [cursor: string, count: number, wanted: 0 | 1, size: number],
  [cursor: string, size: number] | null
>(chunked, lifetimes, sift, scanLua);

export const finishCombination = defineScript<
  CombinationKeys,
  [...CombinationArgs, stepVisits: number, size: number, maxMembers: number, ...marks: Marks],
  Ending | ['behind', size: number, marks: Marks]
>(chunked, lifetimes, sift, combination, finishLua);

export const listDraft = defineScript<[draft: string, resultList: string], [count: number], 1>(
  chunked,
  lifetimes,
  listLua,
);

export const readResult = defineScript<
  [resultList: string],
  [first: number, last: number],
  [size: number, members: string[]]
>(lifetimes, readLua);
