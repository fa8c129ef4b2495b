import { chunks } from '../../../../shared/lists.ts';
import { encodeIdentity } from '../../model/codec.ts';
import { NO_CURRENCY } from '../../model/currency.ts';
import { decodeTexts } from '../../model/decoded-record.ts';
import type { SourceSettings } from '../../model/profile.ts';
import { type FieldNames, listShownColumns } from '../../model/settings.ts';
import { BATCH_RECORDS } from '../batch/cells.ts';
import type { PushedInput } from '../input.ts';
import type { Source } from '../source.ts';

/** Makes a source of pushed records, which have exactly the fields that their profile names. */
export function createPushedSource(input: PushedInput, names: FieldNames, settings: SourceSettings): Source {
  const { name, label, tally, records, clues, days = [], findPaired } = input;
  const encoding = {
    source: label,
    keyParts: names.key.length,
    fields: names.compare,
    shown: listShownColumns(settings),
  };
  const hasCurrency = Object.keys(tally.totals).some((currency) => currency !== NO_CURRENCY);
  return {
    name,
    label,
    format: 'pushed',
    fields: tally.records === 0 ? undefined : [...names.compare, ...(hasCurrency ? ['currency'] : [])],
    columns: [],
    estimatedRecords: records.length,

    async read(_request, onRecords) {
      for (const texts of chunks(records, BATCH_RECORDS)) onRecords(decodeTexts(texts, encoding));
      // The tally was taken when the records were pushed, so the proof fails if one has been lost since.
      const tallies = [
        { ...(name && { name }), label, format: 'pushed', ...tally, control: 'none' as const },
      ];
      return { tallies, recordDays: days, statementDays: [], clues };
    },

    async findRepeats(left) {
      if (!findPaired || left.length === 0) return [];
      const matched = new Set(await findPaired([...new Set(left.map(encodeIdentity))]));
      return left.filter((record) => matched.has(encodeIdentity(record)));
    },
  };
}
