package main

import (
	"context"
	"fmt"
	"slices"
)

const (
	mostMillisToSound   = 600
	mostMillisToSilence = 200
	// exchangesPerRound is small because each is spoken in real time.
	exchangesPerRound = 4
)

// voiceInBrowser holds a conversation in Chromium, and times the answers and the interruptions.
func voiceInBrowser(ctx context.Context, o options) error {
	var result struct {
		Browser   string  `json:"browser"`
		ToSound   samples `json:"toSound"`
		ToSilence samples `json:"toSilence"`
	}
	if err := runScript(ctx, o, &result, "scripts/bench-voice.ts", o.rounds*exchangesPerRound); err != nil {
		return err
	}
	fmt.Printf("\nThe widget in headless Chromium %s, with synthesised speech played into a stream that stands in for the microphone. "+
		"%d requests, each with its answer interrupted. The times include the wait for silence, the mocks, and the output latency that the browser reports, "+
		"but no real microphone.\n", result.Browser, len(result.ToSound))
	printHead("in the browser", "ms: median (lowest–highest)")
	printRow("end of speech to first sound", result.ToSound.format(0))
	printRow("start of an interruption to silence", result.ToSilence.format(0))
	printHead("measure", "target", "measured", "verdict")
	printTarget("ms from end of speech to first sound, slowest", samples{slices.Max(result.ToSound)}, mostMillisToSound)
	printTarget("ms from an interruption to silence, slowest", samples{slices.Max(result.ToSilence)}, mostMillisToSilence)
	return nil
}
