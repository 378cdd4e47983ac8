import type { Speech } from "../client/core/wire.ts";

/** Plays the parts of a reply in order. */
export interface Player {
  add(speech: Speech): void;
  /** Pauses at once, or resumes from the same place. */
  setPaused(paused: boolean): void;
  /** Forgets the parts that match, even in mid-sound. */
  drop(matches: (speech: Speech) => boolean): void;
  /** The part that is sounding or next, if any is left. */
  current(): Speech | undefined;
}

/** How far ahead of the clock sound is scheduled, in seconds, so that its start is not cut. */
const lead = 0.01;

interface Clip {
  speech: Speech;
  buffer: AudioBuffer;
  /** The seconds of it that have yet to be played. */
  left: number;
  scheduled?: { source: AudioBufferSourceNode; end: number };
}

/** Plays the sound that the server sends, with no gap between its chunks. */
export function playSound(context: AudioContext): Player {
  let clips: Clip[] = [];
  let paused = false;
  let end = 0;

  function schedule(clip: Clip): void {
    const source = new AudioBufferSourceNode(context, { buffer: clip.buffer });
    const start = Math.max(end, context.currentTime + lead);
    source.connect(context.destination);
    source.start(start, clip.buffer.duration - clip.left);
    end = start + clip.left;
    clip.scheduled = { source, end };
  }

  function prune(): void {
    while ((clips[0]?.scheduled?.end ?? Infinity) <= context.currentTime) clips.shift();
  }

  function reschedule(kept = clips): void {
    for (const clip of clips) {
      if (!clip.scheduled) continue;
      clip.scheduled.source.stop();
      clip.left = Math.min(clip.left, clip.scheduled.end - context.currentTime);
      clip.scheduled = undefined;
    }
    clips = kept.filter(({ left }) => left > 0);
    end = 0;
    if (!paused) clips.forEach(schedule);
  }

  return {
    add(speech) {
      if (!speech.audio || !speech.sampleRate) return;
      const buffer = decode(speech.audio, speech.sampleRate);
      const clip = { speech, buffer, left: buffer.duration };
      clips.push(clip);
      if (!paused) schedule(clip);
    },
    setPaused(now) {
      if (paused === now) return;
      paused = now;
      reschedule();
    },
    drop(matches) {
      const kept = clips.filter(({ speech }) => !matches(speech));
      if (kept.length < clips.length) reschedule(kept);
    },
    current() {
      prune();
      return clips[0]?.speech;
    },
  };
}

function decode(base64: string, sampleRate: number): AudioBuffer {
  const text = atob(base64);
  const buffer = new AudioBuffer({ length: text.length / 2, sampleRate });
  const samples = buffer.getChannelData(0);
  for (let i = 0; i < samples.length; i++) {
    samples[i] = ((text.charCodeAt(2 * i + 1) << 24) | (text.charCodeAt(2 * i) << 16)) / 2 ** 31;
  }
  return buffer;
}

/**
 * Reads the parts with the browser's own voices. They cannot pause reliably, so a paused part starts over.
 */
export function playBrowserVoice(locale: string, failed: () => void): Player {
  let parts: Speech[] = [];
  let paused = false;
  let sounding: SpeechSynthesisUtterance | undefined;

  function next(): void {
    if (paused || sounding || !parts[0]) return;
    const utterance = new SpeechSynthesisUtterance(parts[0].text);
    utterance.lang = locale;
    utterance.onend = utterance.onerror = ({ type }: Event) => {
      if (sounding !== utterance) return;
      if (type === "error") failed();
      sounding = undefined;
      parts.shift();
      next();
    };
    sounding = utterance;
    speechSynthesis.speak(utterance);
  }

  function cancel(): void {
    if (!sounding) return;
    sounding = undefined;
    speechSynthesis.cancel();
  }

  return {
    add(speech) {
      parts.push(speech);
      next();
    },
    setPaused(now) {
      paused = now;
      if (paused) cancel();
      next();
    },
    drop(matches) {
      if (parts[0] && matches(parts[0])) cancel();
      parts = parts.filter((part) => !matches(part));
      next();
    },
    current: () => parts[0],
  };
}
