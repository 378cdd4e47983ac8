const presets = { none: 0, reader: 20, writer: 40, member: 40, admin: 60, owner: 80, self: 100 };

/** How far a user or an assistant is trusted, or how much trust an action takes: 0 to 100, or a name. */
export type Level = number | keyof typeof presets;

/** One of an app's assistants. */
export interface Assistant {
  name: string;
  title?: string;
  /** Tells users and other assistants what it is for. */
  description?: string;
  /**
   * Limits what the assistant may do without asking, and is the lowest level that may talk to it. The default
   * is `self`.
   */
  level?: Level;
  /** Instructions that are added to the app's own. */
  instructions?: string;
  /** Instructions that are added for users below the owner level. */
  guestInstructions?: string;
  /** Another model of the app's provider. */
  model?: string;
  /** Limits the assistant to these actions. */
  actions?: readonly string[];
}

/** The users who are given one level. */
export interface Speakers {
  /** Subs, or `org/sub` for tokens that have an org. */
  users?: readonly string[];
  roles?: readonly string[];
  everyone?: boolean;
}

/** What a level must be, for error messages. */
export const levelRule = `a whole number from 0 to 100, or one of ${Object.keys(presets).join(", ")}`;

/** Reads a number or a name in any letter case, and gives undefined for anything else. */
export function readLevel(value: unknown): number | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value).toLowerCase();
  if (Object.hasOwn(presets, text)) return presets[text as keyof typeof presets];
  return /^\d+$/.test(text) && Number(text) <= presets.self ? Number(text) : undefined;
}
