/**
 * Fills in a string's `{name}` placeholders. It has its own file so that a chunk can use it without bundling
 * the strings.
 */
export function fill(text: string, values: Record<string, string | number>): string {
  return text.replace(/\{(\w+)\}/g, (place, name) => String(values[name] ?? place));
}
