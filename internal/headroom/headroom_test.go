package headroom_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/headroom"
)

func TestTheCollectorIsStricterOnlyWhileALargeJobLasts(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	for usual, limited := range map[int]int{100: 25, 40: 10, -1: -1} {
		debug.SetGCPercent(usual)
		var seen []int
		look := func() {
			now := debug.SetGCPercent(-1)
			debug.SetGCPercent(now)
			seen = append(seen, now)
		}
		small := headroom.Limit(1 << 20)
		look()
		small()
		first, second := headroom.Limit(60<<20), headroom.Limit(16<<20)
		first()
		look()
		second()
		look()
		if want := []int{usual, limited, usual}; !slices.Equal(seen, want) {
			t.Errorf("got %v, want %v", seen, want)
		}
	}
}

func TestTheCollectorIsStricterForAsLongAsSomethingLargeIsExcluded(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	index := new([64]byte)
	headroom.Exclude(index, 144<<20)
	if got := percent(); got != 25 {
		t.Errorf("with the index in use the setting is %d", got)
	}
	runtime.KeepAlive(index)
	awaitPercent(t, 100)
}

func TestASmallHeapGetsMoreRoomThanALargeOne(t *testing.T) {
	usual := debug.SetGCPercent(100)
	headroom.FitToHeap(t.Context())
	t.Cleanup(func() {
		awaitPercent(t, 100)
		debug.SetGCPercent(usual)
	})
	awaitPercent(t, 800)
	large := make([]byte, 80<<20)
	awaitPercent(t, 50)
	runtime.KeepAlive(large)
	middling := make([]byte, 20<<20)
	awaitPercentWithin(t, 140, 160)
	runtime.KeepAlive(middling)
	awaitPercent(t, 800)

	restore := headroom.Limit(60 << 20)
	defer restore()
	if got := percent(); got != 25 {
		t.Errorf("during a large job the setting is %d", got)
	}
}

func percent() uint64 {
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func awaitPercent(t *testing.T, want uint64) {
	t.Helper()
	awaitPercentWithin(t, want, want)
}

func awaitPercentWithin(t *testing.T, least, most uint64) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); percent() < least || percent() > most; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the setting is %d, want %d to %d", percent(), least, most)
		}
	}
}
