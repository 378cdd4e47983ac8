package actions

import (
	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/risk"
)

// result is an outcome as the pages show it. Unlike an outcome, it tells a step-up from any other tap.
type result struct {
	// key is its value in the filter "outcome".
	key, label string
	tone       ui.Tone
}

var (
	runs    = result{"run", "Runs at once", ui.Good}
	asks    = result{"confirm", "Asks first", ui.Info}
	stepsUp = result{"step-up", "Steps up", ui.Warn}
	taps    = result{"tap", "Needs a tap", ui.Warn}
	hidden  = result{"deny", "Hidden", ui.Neutral}
)

func resultOf(outcome risk.Outcome, reason risk.Reason) result {
	if reason == risk.StepUpRequired {
		return stepsUp
	}
	return [...]result{risk.Run: runs, risk.Confirm: asks, risk.Tap: taps, risk.Deny: hidden}[outcome]
}

// resultsOf lists the results that an app can have, loosest first.
func resultsOf(live *apps.Revision) []result {
	if live.HasLevels() {
		return []result{runs, asks, stepsUp, taps, hidden}
	}
	return []result{runs, asks, taps, hidden}
}
