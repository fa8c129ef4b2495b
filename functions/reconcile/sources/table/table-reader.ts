import { copyRecords, type Encoding } from '../../model/codec.ts';
import { decodeRecords } from '../../model/decoded-record.ts';
import type { MoneyRecord } from '../../model/record.ts';
import { listShownColumns } from '../../model/settings.ts';
import type { BatchReader, ScanListener, SecondPass } from '../batch/batch-reader.ts';
import { RecordEncoder } from '../batch/record-encoder.ts';
import { changedWhileRead } from '../files/bytes.ts';
import { MIB } from '../limits.ts';
import type { ReadRequest, ReadResult } from '../source.ts';
import { RecordReader } from './record-reader.ts';
import { RowIndex, readRowsAt } from './row-index.ts';
import { findPlainPath, readRowText, type TableFile } from './table-file.ts';
import { type Conventions, finishTables, type TableResult } from './table-result.ts';

/** Encoded records are handed over in pieces of about this size. */
const ENCODED_BYTES = 12 * MIB;

const describeEncoding = ({ input, settings }: TableFile, { names }: ReadRequest): Encoding => ({
  source: input.label,
  keyParts: names.key.length,
  fields: names.compare,
  shown: listShownColumns(settings),
});

/** Reads every record of a table, or of the files of one statement, in full and in one pass. */
export async function readTables(
  tables: TableFile[],
  request: ReadRequest,
  onRecords: (records: MoneyRecord[]) => void,
): Promise<ReadResult> {
  const encoder = new RecordEncoder();
  const results = [];
  for (const table of tables) {
    const reader = new RecordReader(table.layout, table.settings, request);
    const encoding = describeEncoding(table, request);
    await reader.scanner.scanAll(readRowText(table), () => {
      encoder.add(reader.readBatch(), (record) => reader.rows.lineOf(record));
      onRecords(decodeRecords(copyRecords(encoder.take(encoding), false)));
    });
    results.push(reader.finish());
  }
  return finishTables(tables, results);
}

/**
 * Reads a table, or a range of one. It remembers where each row is, so a second pass reads only a few. A record reader
 * is large and a run may have thousands of files, so none is kept between the passes.
 */
export class TableReader implements BatchReader<TableResult> {
  private readonly table: TableFile;
  private readonly request: ReadRequest;
  private readonly index = new RowIndex();
  private keptText: Uint8Array[] | undefined;
  private conventions: Conventions | undefined;

  constructor(table: TableFile, request: ReadRequest) {
    this.table = table;
    this.request = request;
    this.keptText = findPlainPath(table) ? undefined : [];
  }

  async scan({ onBatch, onPause, mayKeep }: ScanListener): Promise<TableResult> {
    const { table, index } = this;
    const reader = new RecordReader(table.layout, table.settings, this.request);
    const readBatch = (): void => {
      const hashes = onBatch(reader.readBatch());
      if (hashes) index.add(reader.rows, hashes);
    };
    for await (const chunk of readRowText(table)) {
      reader.scanner.write(chunk, readBatch);
      if (this.keptText && !mayKeep?.(chunk.length)) this.keptText = undefined;
      this.keptText?.push(chunk);
      await onPause?.();
    }
    reader.scanner.end(readBatch);
    const result = reader.finish();
    this.conventions = result.conventions;
    return result;
  }

  async readAgain({ select, onEncoded, encoder, linesBefore }: SecondPass): Promise<MoneyRecord[]> {
    const { table, request } = this;
    const positions = this.index.find(select);
    if (positions.lines.length === 0) return [];

    const reader = new RecordReader(table.layout, table.settings, request, this.conventions);
    const { scanner, rows } = reader;
    const encoding = describeEncoding(table, request);
    let rowsRead = 0;
    const lineOf = (record: number): number =>
      linesBefore + positions.lines[rowsRead + rows.selected[record]!]!;
    await scanner.scanAll(readRowsAt(table, positions, this.keptText), () => {
      if (encoder.size > ENCODED_BYTES) onEncoded(encoder.take(encoding));
      encoder.add(reader.readBatchAgain(), lineOf);
      rowsRead += scanner.count;
    });
    if (rowsRead !== positions.lines.length) throw changedWhileRead(table.input.label);
    onEncoded(encoder.take(encoding));
    return [];
  }
}
