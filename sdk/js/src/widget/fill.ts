/** Fills in the places of a string. It stands apart from the strings, so that a chunk can use it without them. */
export function fill(text: string, values: Record<string, string | number>): string {
  return text.replace(/\{(\w+)\}/g, (place, name) => String(values[name] ?? place));
}
