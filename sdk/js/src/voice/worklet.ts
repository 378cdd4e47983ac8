// This runs on the audio thread. It is served as /voice-worklet.js, because a content security policy would
// refuse a blob or data URL.
import { type Frame, frameSeconds, processorName } from "./frame.ts";

declare const sampleRate: number;
declare const currentTime: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

const quantum = 128;
/** How many samples become one. Transcribers have no use for more than 16 kHz. */
const stride = Math.max(1, Math.floor(sampleRate / 16_000));
const rate = Math.round(sampleRate / stride);
const frameLength = Math.round(rate * frameSeconds);

registerProcessor(
  processorName,
  class extends AudioWorkletProcessor {
    #samples = new Float32Array(frameLength);
    #taken = 0;

    process(inputs: Float32Array[][]): boolean {
      const input = inputs[0]?.[0];
      for (let i = 0; i < quantum; i++) {
        const at = Math.floor(this.#taken / stride);
        this.#samples[at] = (this.#samples[at] ?? 0) + (input?.[i] ?? 0) / stride;
        if (++this.#taken < frameLength * stride) continue;
        const frame: Frame = { samples: this.#samples, rate, time: currentTime - frameSeconds };
        this.port.postMessage(frame);
        this.#samples.fill(0);
        this.#taken = 0;
      }
      return true;
    }
  },
);
