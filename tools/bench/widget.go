package main

import (
	"context"
	"fmt"
	"slices"
)

const (
	widgetMessages = 500
	widgetWords    = 10_000
	mostTaskMillis = 50
)

// widgetResult is what sdk/js/scripts/bench.ts prints. Its readings are in milliseconds, one a round.
type widgetResult struct {
	Browser        string `json:"browser"`
	WordsPerSecond int    `json:"wordsPerSecond"`
	Results        []struct {
		Name    string  `json:"name"`
		Longest samples `json:"longest"`
		Total   samples `json:"total"`
	} `json:"results"`
}

// widgetSuite streams long replies into a long thread in Chromium, and reports the page's longest task.
func widgetSuite(ctx context.Context, o options) error {
	var result widgetResult
	if err := runScript(ctx, o, &result, "scripts/bench.ts", o.rounds, widgetMessages, widgetWords); err != nil {
		return err
	}

	fmt.Printf("A mock model streams %d words, at up to %d a second, through Sayso into a thread with %d messages drawn, in headless Chromium %s. "+
		"Tasks are those of the page's main thread, from a trace. Rounds: %d. Figures are medians, with the lowest and highest in brackets.\n",
		widgetWords, result.WordsPerSecond, widgetMessages, result.Browser, o.rounds)
	printHead("reply", "longest task, ms", "all tasks, ms")
	var longest samples
	for _, reply := range result.Results {
		printRow(reply.Name, reply.Longest.format(1), reply.Total.format(0))
		longest = append(longest, reply.Longest...)
	}
	printTargetHead()
	printTarget("longest task of any round, ms", samples{slices.Max(longest)}, mostTaskMillis)
	return nil
}
