import fc from 'fast-check';
import { expect, test } from 'vitest';
import { viewOf } from '../../../functions/reconcile/model/bytes.ts';
import { decodeTexts } from '../../../functions/reconcile/model/decoded-record.ts';
import { toFigure } from '../../../functions/reconcile/model/figure.ts';
import { formatDecimal, formatMoney } from '../../../functions/reconcile/model/money.ts';
import { presort } from '../../../functions/reconcile/prefilter/presort.ts';
import { toText, writeCsvRows } from '../../../functions/reconcile/report/csv.ts';
import { toRecordBatch } from '../../../functions/reconcile/sources/batch/record-batch.ts';
import { encodeAsTexts, RecordEncoder } from '../../../functions/reconcile/sources/batch/record-encoder.ts';

// Cells, amounts and keys are handled as bytes for speed. These tests hold that code to plain versions on strings.

const NAMES = { key: ['order_no'], amount: 'amount', compare: [], decimals: [] };
const ENCODING = { source: 'file', keyParts: 1, fields: [] };
const toRecord = (key, amount) => ({ key, amount, currency: 'USD', fields: {}, absent: false });

test('an amount is written and read exactly, whatever its size', () => {
  const amounts = fc
    .tuple(
      fc
        .integer({ min: 0, max: 20 })
        .chain((digits) => fc.bigInt(-(10n ** BigInt(digits)), 10n ** BigInt(digits))),
      fc.bigInt(0n, 20n),
    )
    .map(([digits, zeros]) => digits * 10n ** zeros);
  const property = fc.property(amounts, fc.constantFrom('USD', 'JPY', 'KWD', 'CLF'), (amount, currency) => {
    expect(toText(toFigure(amount, currency))).toBe(formatMoney(amount, currency));
    const texts = encodeAsTexts(toRecordBatch([toRecord('A', amount)], NAMES));
    expect(texts).toEqual([`A\t${formatDecimal(amount)}\tUSD\t`]);
    expect(decodeTexts(texts, ENCODING)[0].amount).toBe(amount);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('a cell of CSV is escaped alike as a string and as bytes', () => {
  function escapeText(text) {
    if (/^(?:0\d+|\d{12,}|\d+[eE]\d+)$/.test(text)) return `"${text}\t"`;
    if (!/^[=+\-@]|[",;\t\r\n]/.test(text) || /^-\d{1,11}(\.\d+)?$/.test(text)) return text;
    return `"${/^[=+\-@\t\r]/.test(text) ? "'" : ''}${text.replaceAll('"', '""')}"`;
  }
  const piece = fc.constantFrom(...'0017eE.-=+@",;\t\r\n a中', '123456', 'a long piece of plain text');
  const property = fc.property(fc.string({ unit: piece, maxLength: 4 }), (text) => {
    const bytes = Buffer.from(`__${text}____`);
    const sheet = {
      headings: [{ name: 'a' }, { name: 'b' }],
      listRows: () => [[text, { bytes, view: viewOf(bytes), start: 2, end: bytes.length - 4 }]],
    };
    expect(String(Buffer.concat([...writeCsvRows(sheet)]))).toBe(`${escapeText(text)},${escapeText(text)}\n`);
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});

test('records are put in order of key, and those of one key keep their order', () => {
  const keys = fc.sample(fc.string({ unit: fc.constantFrom('a', 'b', 'é', 'ORDER-2027-'), maxLength: 6 }), {
    seed: 3,
    numRuns: 3000,
  });
  const encoder = new RecordEncoder();
  encoder.add(
    toRecordBatch(
      keys.map((key) => toRecord(key, 1n)),
      NAMES,
    ),
    (record) => record,
  );
  const expected = [...keys.keys()].sort((a, b) =>
    Buffer.compare(Buffer.from(keys[a]), Buffer.from(keys[b])),
  );
  expect([...presort(encoder.take(ENCODING)).lines]).toEqual(expected);
});
