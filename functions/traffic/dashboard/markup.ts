/** HTML that is safe to send. Any other value put into a template is escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

type Content = Html | string | number | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'object') return content.map(markupOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (literals: TemplateStringsArray, ...contents: Content[]): Html =>
  new Html(String.raw({ raw: literals }, ...contents.map(markupOf)));
