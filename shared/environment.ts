import { Fault } from './fault.ts';

/** Names the variable and never its value, which may be a secret. */
export const misconfigured = (variable: string, problem: string): Fault =>
  new Fault('internal', 'misconfigured', `${variable} ${problem}.`);

/** An empty variable counts as unset, since that is how a template leaves one out. */
export const optionalEnv = (variable: string): string | undefined => process.env[variable] || undefined;

export function requiredEnv(variable: string): string {
  const value = optionalEnv(variable);
  if (value === undefined) throw misconfigured(variable, 'is not set');
  return value;
}

/** A comma-separated variable. */
export const listEnv = (variable: string): string[] =>
  (process.env[variable] ?? '')
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
