/** HTML that is safe to send. Any other value put into a template is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (literals: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(String.raw({ raw: literals }, ...contents.map(sourceOf)));
