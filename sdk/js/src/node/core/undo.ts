/** The call that reverses another. The user runs it with one press, and it passes every check. */
export interface Undo {
  action: string;
  arguments?: object;
  /** How long it is offered, for 7 days at most. */
  seconds: number;
}

/** A result with its undo. */
export class Undoable {
  readonly result: unknown;
  readonly undo: Undo;

  constructor(result: unknown, undo: Undo) {
    this.result = result;
    this.undo = undo;
  }
}

/** Return this from `run` to have the result show an Undo button. The model gets the result alone. */
export const withUndo = (result: unknown, undo: Undo) => new Undoable(result, undo);

export function encodeUndo({ action, arguments: args, seconds }: Undo): string {
  if (!action || !Number.isFinite(seconds) || seconds < 1) {
    throw new Error("It needs an action, and seconds of 1 or more.");
  }
  return JSON.stringify({ action, arguments: args, seconds: Math.floor(seconds) });
}
