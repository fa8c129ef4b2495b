import { parse } from 'csv-parse/sync';
import * as v from 'valibot';
import { expect } from 'vitest';
import { inspect } from '../../../functions/reconcile/inspect.ts';
import { profileSchema } from '../../../functions/reconcile/model/profile.ts';
import { compare } from '../../../functions/reconcile/reconcile.ts';
import { writeReport } from '../../../functions/reconcile/report/day/report.ts';
import { createMemoryInput } from '../../../functions/reconcile/sources/files/bytes.ts';

export const NONE = { onlyOurs: 0, onlyTheirs: 0, mismatch: 0, duplicate: 0 };

/** A file of `order_no,amount` whose rows are given with ` / ` between them. */
export const rows = (text, header = 'order_no,amount') => `${header}\n${text.replaceAll(' / ', '\n')}\n`;

const sourcesOf = (contents, label) =>
  [contents]
    .flat()
    .map((content) => (content.label ? content : createMemoryInput({ label }, Buffer.from(content))));

export const comparison = (ours, theirs, profile = {}, job = {}) =>
  compare({
    ours: sourcesOf(ours, 'ours.csv'),
    theirs: sourcesOf(theirs, 'theirs.csv'),
    profile: v.parse(profileSchema, profile),
    ...job,
  });

/** The summary, with the report's `files` and the `listed` rows of differences.csv beside it. */
export async function report(compared, options) {
  const files = {};
  const sink = async (name, _type, body) => {
    files[name] = Buffer.concat(await Array.fromAsync(body, (piece) => Buffer.from(piece)));
  };
  const summary = await writeReport(compared, sink, options);
  return { ...summary, files, listed: parse(files['differences.csv'], { bom: true, columns: true }) };
}

/** Each side is the content of a file, a source, or a list of those. */
export const reconcile = async (...args) => report(await comparison(...args));

/** Reconciles with the prefilter, also in ranges of keys, and without it. Requires the same report or the same refusal. */
export async function reconcileBothWays(ours, theirs, profile, job) {
  const ways = [{}, { rangeRecords: 3 }, { prefilter: false }];
  const runs = ways.map((way) => reconcile(ours, theirs, profile, { ...job, ...way }));
  const [fast, inRanges, plain] = (await Promise.allSettled(runs)).map(({ value, reason }) =>
    value ? Object.entries(value.files).map(([name, bytes]) => [name, String(bytes)]) : reason.message,
  );
  expect(plain).toEqual(fast);
  expect(plain).toEqual(inRanges);
  return runs[0];
}

export const kindsByKey = ({ listed }) => listed.map(({ kind, key }) => `${key.trim()} ${kind}`);

export const inspected = async (contents, profile = {}) =>
  (await inspect(sourcesOf(contents, 'bill.csv'), 'theirs', { profile })).sources;
