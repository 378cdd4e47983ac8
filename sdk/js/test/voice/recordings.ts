import { execFileSync } from "node:child_process";

/** espeak-ng's sample rate. */
export const rate = 22_050;
const headerBytes = 44;

export interface Sound {
  samples: Int16Array;
  rate: number;
}

export function readWav(file: Uint8Array): Sound {
  const { buffer } = Uint8Array.from(file);
  return { samples: new Int16Array(buffer, headerBytes), rate: new DataView(buffer).getUint32(24, true) };
}

export function writeWav(samples: Int16Array): Buffer {
  const header = Buffer.alloc(headerBytes);
  header.write("RIFF....WAVEfmt ....................data");
  const fields = {
    4: 36 + samples.byteLength,
    16: 16,
    20: 0x10001,
    24: rate,
    28: rate * 2,
    32: 0x100002,
    40: samples.byteLength,
  };
  for (const [at, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(at));
  return Buffer.concat([header, new Uint8Array(samples.buffer, samples.byteOffset, samples.byteLength)]);
}

/** Synthesises some words, with no silence before or after them. */
export function record(words: string, wordsPerMinute = 150): Int16Array {
  const { samples } = readWav(
    execFileSync("espeak-ng", ["--stdout", "-s", String(wordsPerMinute)], {
      input: words,
      maxBuffer: Infinity,
    }),
  );
  const audible = (sample: number) => Math.abs(sample) > 300;
  return samples.slice(samples.findIndex(audible), samples.findLastIndex(audible) + 1);
}

/** Two bursts of dying noise, the same each time. */
function cough(): Int16Array {
  let seed = 1;
  return Int16Array.from({ length: rate * 0.7 }, (_, i) => {
    seed = (seed * 48_271) % 0x7fffffff;
    return (seed / 0x7fffffff - 0.5) * 40_000 * Math.exp(-8 * ((i / rate) % 0.35));
  });
}

/** What a person can say in a test, and its transcript. Those of requests are in the mock model's language. */
export const recordings = {
  search: { samples: record("Find the orders that are late"), text: 'call look_up {"late":true}' },
  expedite: { samples: record("Please expedite my order"), text: 'call expedite {"order":"A-1"}' },
  refund: { samples: record("Give this customer a full refund today"), text: 'call refund {"order":"A-1"}' },
  filter: { samples: record("Show only unpaid ones"), text: "call filter_orders {}" },
  story: { samples: record("Tell me everything about it"), text: "recite" },
  yes: { samples: record("Yes please"), text: "Yes please." },
  wait: { samples: record("Hang on"), text: "Hang on." },
  objection: {
    samples: record("Actually I meant something else entirely so let me explain it"),
    text: "I meant something else.",
  },
  cough: { samples: cough(), text: "[cough]" },
};

export type Recording = keyof typeof recordings;

/** Loudness over time, a hundred values a second. */
function envelopeOf({ samples, rate }: Sound): number[] {
  const step = rate / 100;
  return Array.from({ length: samples.length / step }, (_, i) => {
    const window = samples.subarray(i * step, (i + 2) * step);
    return Math.sqrt(window.reduce((sum, sample) => sum + sample * sample, 0) / window.length);
  });
}

/** The cosine of two envelopes, where they line up best. */
function likeness(heard: number[], known: number[]): number {
  let best = 0;
  for (let lag = -10; lag < heard.length; lag++) {
    best = Math.max(
      best,
      known.reduce((sum, value, i) => sum + value * (heard[i + lag] ?? 0), 0),
    );
  }
  return best / Math.hypot(...heard) / Math.hypot(...known);
}

const envelopes = Object.entries(recordings).map(([name, { samples }]) => ({
  name: name as Recording,
  envelope: envelopeOf({ samples, rate }),
}));

/** Tells from its audio which recording a sound is, if it is one. */
export function recognise(sound: Sound): Recording | undefined {
  const heard = envelopeOf(sound);
  const [best] = envelopes
    .map(({ name, envelope }) => ({ name, score: likeness(heard, envelope) }))
    .sort((a, b) => b.score - a.score);
  return best && best.score > 0.85 ? best.name : undefined;
}
