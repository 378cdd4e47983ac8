/** The part of JSON Schema that a form is drawn from. The server checks the arguments against all of it. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  anyOf?: Schema[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  sensitive?: boolean;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: unknown;
  required?: string[];
}

/**
 * Follows a `$ref` within the root schema, and unwraps "this type or null". The result has one type or none.
 */
export function resolveSchema(schema: Schema | undefined, root: Schema): Schema & { type?: string } {
  const { $ref, anyOf, ...own } = Object(schema) as Schema;
  const path = $ref?.split("/").slice(1);
  const referred = path?.reduce((node, key) => Object(node)[key], root);
  const branches = anyOf?.filter((branch) => branch.type !== "null") ?? [];
  const merged = { ...referred, ...(branches.length === 1 && resolveSchema(branches[0], root)), ...own };
  const types = [merged.type ?? (merged.properties ? "object" : [])].flat().filter((type) => type !== "null");
  return { ...merged, type: types.length === 1 ? types[0] : undefined };
}

export function isNumeric({ type }: Schema): boolean {
  return type === "number" || type === "integer";
}
