package provider

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

// maxEventSize leaves room for Responses, which echoes every tool in its events.
const maxEventSize = 8 << 20

var errEventTooLarge = bufio.ErrTooLong

// readEvents hands each server-sent event's data to onEvent until that returns
// false. It calls onProgress after each read that brought an event: comments,
// which only keep a connection open, do not count.
//
// The SDK's decoder allocates for each event. Here all the lines of one read
// become one string, and events, and the deltas in them, are slices of it.
func readEvents(body io.Reader, onProgress func(), onEvent func(data string) bool) error {
	scanner := bufio.NewScanner(body)
	scanner.Buffer(nil, maxEventSize)
	scanner.Split(wholeLines)
	var data []string
	size := 0
	for scanner.Scan() {
		progressed := false
		for line := range strings.Lines(scanner.Text()) {
			line = strings.TrimSuffix(line[:len(line)-1], "\r")
			if value, ok := strings.CutPrefix(line, "data:"); ok {
				if size += len(line); size > maxEventSize {
					return errEventTooLarge
				}
				data = append(data, strings.TrimPrefix(value, " "))
			} else if line == "" {
				event := strings.Join(data, "\n")
				data, size = data[:0], 0
				if event == "" {
					continue
				}
				if !onEvent(event) {
					return nil
				}
				progressed = true
			}
		}
		if progressed {
			onProgress()
		}
	}
	return scanner.Err()
}

// wholeLines is a bufio.SplitFunc that takes every finished line at once.
func wholeLines(data []byte, _ bool) (int, []byte, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
