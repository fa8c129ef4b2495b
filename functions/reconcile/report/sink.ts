/** Stores one file of a report. Files come one at a time, and `summary.json` comes last. */
export type Sink = (name: string, contentType: string, body: Iterable<string | Uint8Array>) => Promise<void>;
