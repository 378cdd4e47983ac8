export const processorName = "sayso-microphone";
export const frameSeconds = 0.02;

/** A moment of the microphone's sound. */
export interface Frame {
  samples: Float32Array;
  rate: number;
  /** When it began. All times in voice mode are seconds on the audio clock, which a busy page cannot skew. */
  time: number;
}

/** The root mean square of a frame. */
export function levelOf({ samples }: Frame): number {
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
}
