import type { Tally } from '../model/totals.ts';
import type { Clue } from './source.ts';

// What a caller gives to a run. `open.ts` turns each input into sources.

type Named = {
  /** Its name among the profile's `sources`, if it has one. Several files may share a name. */
  name?: string;
  /** What messages and the report call it, such as a file name. */
  label: string;
};

type FileInput = Named & { path: string };

/** Bytes from anywhere. `open` is called several times, may be left early, and must give the same bytes each time. */
export type StreamInput = Named & { size: number; open: () => AsyncIterable<Uint8Array> };

/** What is kept of the fields that pushed records are stored without. A batch of release 2.0.0 has neither. */
export type PushedSigns = {
  clues?: Clue[] | undefined;
  /** The last day with records in each month, which is enough to show the long gaps between them. */
  days?: string[] | undefined;
};

/** Records that `encodePushedRecords` made. */
export type PushedInput = Named &
  PushedSigns & {
    /** The sum of the tallies of every batch that was pushed. */
    tally: Tally;
    /**
     * Every encoded record, repeats included. When each side is one pushed input, equal records may be left out, one for
     * one from both sides.
     */
    records: string[];
    /** Needed when equal records were left out. Of the given identities, it returns those that such a record has. */
    findPaired?: (identities: string[]) => Promise<Iterable<string>>;
  };

export type ByteInput = FileInput | StreamInput;
export type Input = ByteInput | PushedInput;

export const isPushed = (input: Input): input is PushedInput => 'records' in input;

export type Progress = { stage: 'reading' | 'comparing'; records: number; estimatedRecords: number };
