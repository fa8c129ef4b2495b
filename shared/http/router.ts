import type { APIGatewayProxyEventV2 } from 'aws-lambda';
import type { Route } from './route.ts';

export interface Match {
  route: Route;
  params: Record<string, string>;
}

/** Rebuilt from path parameters, which arrive decoded exactly once. Whether `rawPath` is decoded varies. */
export function pathOf({ routeKey, pathParameters, rawPath }: APIGatewayProxyEventV2): string {
  const template = routeKey.split(' ')[1];
  return template?.replace(/\{(\w+)\+?\}/g, (_, name: string) => pathParameters?.[name] ?? '') ?? rawPath;
}

const isParameter = (segment: string): boolean => segment.startsWith('{');

/** Finds the routes of a path, whatever their method. Those with the fewest parameters come first. */
export function router(routes: readonly Route[]): (path: string) => Match[] {
  const table = routes
    .map((route) => ({ route, template: route.path.split('/') }))
    .sort((a, b) => a.template.filter(isParameter).length - b.template.filter(isParameter).length);

  return (path) => {
    const segments = path.split('/');
    const fits = (part: string, index: number): boolean => isParameter(part) || part === segments[index];
    return table
      .filter(({ template }) => template.length === segments.length && template.every(fits))
      .map(({ route, template }) => ({
        route,
        params: Object.fromEntries(
          template.flatMap((part, index) =>
            isParameter(part) ? [[part.slice(1, -1), segments[index]!]] : [],
          ),
        ),
      }));
  };
}
