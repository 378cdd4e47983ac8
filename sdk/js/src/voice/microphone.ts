import { type Frame, processorName } from "./frame.ts";
import type { Phrase } from "./strings.ts";

export interface Microphone {
  /** Its clock times every frame, and the assistant's voice plays through it. */
  context: AudioContext;
  /** While it is off, frames still come, and are silent. */
  enable(on: boolean): void;
  onFrame(listener: (frame: Frame) => void): void;
}

/** Opens the microphone until `signal` aborts. `lost` is called if it is unplugged, or its permission withdrawn. */
export async function openMicrophone(
  worklet: string,
  signal: AbortSignal,
  lost: () => void,
): Promise<Microphone> {
  const stream = await navigator.mediaDevices.getUserMedia({
    audio: { echoCancellation: true, noiseSuppression: true, channelCount: 1 },
  });
  const tracks = stream.getTracks();
  const release = () => {
    for (const track of tracks) track.stop();
  };
  // Voice may have been turned off while the browser was asking.
  if (signal.aborted) release();
  signal.throwIfAborted();
  signal.addEventListener("abort", release);
  for (const track of tracks) track.addEventListener("ended", lost, { signal });

  const context = new AudioContext();
  signal.addEventListener("abort", () => context.close());
  await context.audioWorklet.addModule(worklet).catch((cause) => {
    throw new Error(`${worklet} did not load. A content security policy must list Sayso in script-src.`, {
      cause,
    });
  });
  signal.throwIfAborted();
  const recorder = new AudioWorkletNode(context, processorName, {
    channelCount: 1,
    channelCountMode: "explicit",
  });
  context
    .createMediaStreamSource(stream)
    // Filter out rumble, which would be mistaken for speech, and treble, which would alias at the lower
    // sample rate.
    .connect(new BiquadFilterNode(context, { type: "highpass", frequency: 80 }))
    .connect(new BiquadFilterNode(context, { type: "lowpass", frequency: 7000 }))
    .connect(recorder)
    // The recorder outputs silence. It is connected anyway, because a browser may skip a node that leads
    // nowhere.
    .connect(context.destination);
  return {
    context,
    enable(on) {
      for (const track of tracks) track.enabled = on;
    },
    onFrame(listener) {
      recorder.port.onmessage = ({ data }) => signal.aborted || listener(data);
    },
  };
}

const problems = new Map<string, Phrase>([
  ["NotAllowedError", "denied"],
  ["SecurityError", "denied"],
  ["NotFoundError", "missing"],
  ["NotReadableError", "taken"],
]);

/** What to tell the person when the microphone did not open, if it is something that they can mend. */
export function problemOf(thrown: unknown): Phrase | undefined {
  return thrown instanceof DOMException ? problems.get(thrown.name) : undefined;
}
