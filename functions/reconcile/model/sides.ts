import type { Profile } from './profile.ts';

export const SIDES = ['ours', 'theirs'] as const;
export type SideName = (typeof SIDES)[number];

export const getOtherSide = (side: SideName): SideName => (side === 'ours' ? 'theirs' : 'ours');

/** One value for our side and one for theirs. */
export type Sides<Value> = Record<SideName, Value>;

export const mapSides = <Value>(make: (side: SideName) => Value): Sides<Value> => ({
  ours: make('ours'),
  theirs: make('theirs'),
});

/** One of the sources that a day needs. A side that names no sources has one, whose name is empty. */
export type SourceId = { side: SideName; name: string };

/** One source of one day of a stored profile. */
export type DaySource = { profile: { name: string; settings: Profile }; date: string; sourceId: SourceId };

export const listSourceIds = (profile: Profile): SourceId[] =>
  SIDES.flatMap((side) => {
    const names = Object.keys(profile[side]?.sources ?? {});
    return (names.length > 0 ? names : ['']).map((name) => ({ side, name }));
  });

/** Gives `ours` or `theirs/wechat`, which is the source's name in messages and its folder in storage. */
export const formatSourceId = ({ side, name }: SourceId): string => (name ? `${side}/${name}` : side);
