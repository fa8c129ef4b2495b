/** Markup that is safe to put in a page as it is. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | undefined | Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(markupOf).join('');
  if (content === false || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template in which every value is text, unless another such template made it. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  let markup = parts[0]!;
  for (let at = 0; at < values.length; at++) markup += markupOf(values[at]) + parts[at + 1];
  return new Html(markup);
}
