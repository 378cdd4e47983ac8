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

// percentile estimates a percentile. It takes each band's mean as the value of the band's middle sample, and
// interpolates between those points.
func (h histogram) percentile(percent float64) int64 {
	var total, below, lastRank, lastMean float64
	for _, b := range h {
		total += float64(b.samples)
	}
	wanted := total * percent / 100
	for i, number := range slices.Sorted(maps.Keys(h)) {
		samples := float64(h[number].samples)
		rank, mean := below+samples/2, float64(h[number].milliseconds)/samples
		if rank >= wanted && i == 0 {
			return int64(mean)
		} else if rank >= wanted {
			return int64(lastMean + (mean-lastMean)*(wanted-lastRank)/(rank-lastRank))
		}
		below, lastRank, lastMean = below+samples, rank, mean
	}
	return int64(lastMean)
}
