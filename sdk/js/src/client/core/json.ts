const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;
/** A JavaScript number holds any 15 digits exactly. */
const longNumber = /\d[\d.]{15}/;

/** Parses JSON, and gives a number that JavaScript would round as a string of its digits instead. */
export function parseExactly(json: string) {
  if (!longNumber.test(json)) return JSON.parse(json);
  return JSON.parse(json.replace(stringOrNumber, (token) => (isRounded(token) ? `"${token}"` : token)));
}

function isRounded(token: string): boolean {
  const digits = (number: string) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");
  return token[0] !== '"' && digits(token) !== digits(String(Number(token)));
}
