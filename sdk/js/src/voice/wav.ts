import type { Frame } from "./frame.ts";

/** Joins frames into a 16-bit mono WAV file. */
export function encodeWav(frames: Frame[]): Blob {
  const rate = frames[0]?.rate ?? 0;
  const pieces = frames.map(({ samples }) =>
    Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 0x7fff),
  );
  const bytes = pieces.reduce((sum, piece) => sum + piece.byteLength, 0);
  const [u16, u32] = [Uint16Array, Uint32Array];
  const format = [u32.of(16), u16.of(1, 1), u32.of(rate, rate * 2), u16.of(2, 16)];
  return new Blob(["RIFF", u32.of(36 + bytes), "WAVEfmt ", ...format, "data", u32.of(bytes), ...pieces], {
    type: "audio/wav",
  });
}
