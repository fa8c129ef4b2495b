import type { LedgerPreview } from '../../ledger/preview.ts';
import type { Comparison } from '../../match/comparison.ts';
import { PackedDifferences } from '../../match/packed.ts';
import type { Sheet } from '../csv.ts';
import { chooseWords, type ReportOptions, type WriteFile, writeReportFiles } from '../files.ts';
import { buildLedgerSheet } from '../ledger-sheet.ts';
import { judgeDay } from '../verdict.ts';
import { buildBankSheet } from './bank.ts';
import { renderDayPage } from './page.ts';
import type { Summary } from './schema.ts';
import { buildDifferenceSheet, buildMatchSheet } from './sheets.ts';
import { type DayResult, summarizeDay, toDayResult } from './summary.ts';

function buildSheets({ comparison, open, carried, ledger }: DayResult): Record<string, Sheet> {
  const { settings, bank, csvRows } = comparison;
  // What the rules for bank lines matched is in their own sheet.
  const matches = comparison.matches.filter(({ rule }) => rule !== 'reference' && rule !== 'amountAndDate');
  const sheets: Record<string, Sheet> = { differences: buildDifferenceSheet(open, settings) };
  if (open instanceof PackedDifferences) sheets.differences!.csvRows = csvRows?.differences;
  if (carried.length > 0) sheets.carried = buildDifferenceSheet(carried, settings);
  if (matches.length > 0)
    sheets.settled = { ...buildMatchSheet(matches, settings), csvRows: csvRows?.settled };
  if (bank) sheets.bank = buildBankSheet(comparison);
  if (ledger?.aged.length) sheets.aged = buildLedgerSheet({ open: ledger.aged });
  return sheets;
}

/** Proves a comparison and writes its report. Nothing is written for one that fails its proof. */
export async function writeReport(
  comparison: Comparison,
  writeFile: WriteFile,
  { ledger, ...options }: ReportOptions & { ledger?: LedgerPreview } = {},
): Promise<Summary> {
  const day = toDayResult(comparison, ledger);
  const facts = summarizeDay(day);
  const verdict = judgeDay(facts);
  const words = chooseWords(options.language);
  const contents = {
    sheets: buildSheets(day),
    page: renderDayPage(options.title ?? words.defaultTitle, day, facts, words),
    summary: { verdict: verdict.color, ...facts },
  };
  return writeReportFiles(writeFile, contents, options);
}
