import { expect, test } from "vitest";
import { Detector } from "../../src/voice/detector.ts";
import { Echo } from "../../src/voice/echo.ts";
import { frameSeconds } from "../../src/voice/frame.ts";

/** Plays stretches of [level, seconds], and returns each utterance as [began, ended], in frames. */
function cut(stretches: number[][], maxSeconds = 60): number[][] {
  const detector = new Detector(maxSeconds);
  const levels = stretches.flatMap(([level = 0, seconds = 0]) =>
    Array(Math.round(seconds / frameSeconds)).fill(level),
  );
  return levels.flatMap((level, i) => {
    const utterance = detector.process(
      { samples: Float32Array.of(level), rate: 50, time: i * frameSeconds },
      false,
    );
    return utterance ? [[Math.round(utterance.began / frameSeconds), i + 1]] : [];
  });
}

// biome-ignore format: a table.
test.each([
  ["a word keeps its pre-roll", [[0, 1], [0.1, 0.4], [0, 1]], [[38, 87]]],
  ["a click is nothing", [[0, 1], [0.5, 0.04], [0, 1]], []],
  ["a short pause is within an utterance", [[0, 1], [0.1, 0.4], [0, 0.3], [0.1, 0.3], [0, 1]], [[38, 117]]],
  ["a noisy room is no speech", [[0, 0.1], [0.05, 5]], []],
  ["speech is heard over a noisy room", [[0.05, 1], [0.2, 0.4], [0.05, 1]], [[38, 87]]],
  ["a fan that starts becomes the floor", [[0, 1], [0.05, 20]], [[38, 191]]],
])("%s", (_, stretches, utterances) => {
  expect(cut(stretches)).toEqual(utterances);
});

test("an utterance is cut before the server's limit", () => {
  const syllables = Array.from({ length: 10 }, () => [
    [0.1, 0.2],
    [0, 0.1],
  ]).flat();
  const lengths = cut([[0, 1], ...syllables, [0, 1]], 2).map(([began = 0, ended = 0]) => ended - began);
  expect(lengths).toEqual([99, expect.any(Number)]);
});

test("only what could be heard during an utterance counts as playing", () => {
  const clock = { currentTime: 1, outputLatency: 0.1 };
  const echo = new Echo(clock);
  echo.recordPlaying("One.");
  clock.currentTime = 2;
  echo.recordPlaying("Two.");
  expect([1.2, 2.2, 2.4].map((time) => echo.playingSince(time))).toEqual(["One. Two.", "Two.", ""]);
});
