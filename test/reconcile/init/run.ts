import { init } from '../../../functions/reconcile/init/init.ts';
import { createMemoryInput } from '../../../functions/reconcile/sources/files/bytes.ts';
import { nameInputs } from '../../../library/name-inputs.ts';
import { kindsByKey, reconcile, rows } from '../match/run.ts';
import { createShop } from './shops.ts';

/** `toRow` gives an item's line, or the list of its cells. */
export const table = (header, items, toRow) => rows(items.map(toRow).join('\n'), header);

const toInputs = (files, side) =>
  Object.entries(files.constructor === Object ? files : { [`${side}.csv`]: files }).map(([label, content]) =>
    createMemoryInput({ label }, Buffer.from(content)),
  );

/** Runs the two commands. Each side is the content of a file, or contents by file name. */
export async function initAndReconcile(ours, theirs, ask) {
  const sides = { ours: toInputs(ours, 'ours'), theirs: toInputs(theirs, 'theirs') };
  const result = await init({ ...sides, ask });
  const [ourFiles, theirFiles] = ['ours', 'theirs'].map((side) =>
    nameInputs(sides[side], Object.keys(result.profile[side]?.sources ?? {})),
  );
  const summary = await reconcile(ourFiles, theirFiles, result.profile, { date: result.date }).catch(
    (error) => {
      if (error.code !== 'missing_column') throw error;
    },
  );
  return { ...result, summary, found: summary && kindsByKey(summary).sort() };
}

/** Tries a random shop, and says whether the report is `exact`, is wrong with a choice left `open`, or is `wrong`. */
export async function tryShop(seed, provider, size) {
  const { ours, theirs, planted } = createShop(seed, provider, size);
  const { found, open } = await initAndReconcile(ours, theirs);
  const keyOf = (difference) => difference.split(' ')[0];
  // A run that is refused for a missing column hides nothing.
  const hidden = planted.filter((difference) => found && !found.map(keyOf).includes(keyOf(difference)));
  const outcome = String(found) === String(planted) ? 'exact' : open.length > 0 ? 'open' : 'wrong';
  return { seed, provider, outcome, hidden };
}
