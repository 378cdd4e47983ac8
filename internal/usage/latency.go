package usage

import (
	"maps"
	"slices"
)

// Latency is in milliseconds. It is estimated from bands, each 1.41 times as wide as the one below,
// and is 0 where nothing was timed.
type Latency struct {
	Median int64 `json:"median"`
	P95    int64 `json:"p95"`
}

type band struct{ samples, milliseconds int64 }

type histogram map[int32]band

func (h histogram) add(number int32, samples, milliseconds int64) {
	if number > 0 {
		h[number] = band{h[number].samples + samples, h[number].milliseconds + milliseconds}
	}
}

func (h histogram) latency() Latency { return Latency{h.percentile(50), h.percentile(95)} }

// percentile is the mean of the band that holds it.
func (h histogram) percentile(percent int64) int64 {
	var total, below int64
	for _, b := range h {
		total += b.samples
	}
	for _, number := range slices.Sorted(maps.Keys(h)) {
		if below += h[number].samples; below*100 >= total*percent {
			return h[number].milliseconds / h[number].samples
		}
	}
	return 0
}
