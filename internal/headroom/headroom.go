// Package headroom decides how much garbage a node lets build up between collections.
//
// Go's collector lets garbage grow to the size of everything that is in use. That is too much when a large file, a
// large index or thousands of streams are in use, since each would double the node's memory. It is too little when a
// node holds only a few megabytes, since it would then collect many times a second.
package headroom

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// smallBytes is the size up to which a file, or all that is excluded, makes no difference.
	smallBytes = 4 << 20
	// heldPerByte is about how much a job holds for each byte of its file.
	heldPerByte = 4
	// ordinaryBytes is about what a busy node has in use, besides what is excluded.
	ordinaryBytes = 48 << 20
	// leastRoomBytes is the room that a small heap gets.
	leastRoomBytes = 32 << 20
	// largeHeapShare is the part of its usual room that a large heap gets. Such a heap is mostly open streams, which
	// make little garbage while they wait for the model.
	largeHeapShare = 0.5
)

var (
	mu   sync.Mutex
	jobs int
	// jobShare is the part of its usual room that the collector leaves while there are jobs.
	jobShare      float64
	excludedBytes int
	// heapShare is how many times its usual room the collector leaves, going by the heap's size alone.
	heapShare = 1.0
	// usualPercent is the collector's own setting. It is known only while isChanged.
	usualPercent int
	isChanged    bool
)

// Limit has the collector leave the room that it would without a job on a file of this size, but no less than that
// size. So a busy node collects hardly more often. Call restore when the job has ended.
func Limit(fileBytes int) (restore func()) {
	if fileBytes <= smallBytes {
		return func() {}
	}
	change(func() {
		if jobs++; jobs == 1 {
			// The file is in memory already, in a buffer of up to twice its size.
			others := max(0, read("/gc/heap/live:bytes")-2*fileBytes)
			jobShare = float64(max(others, fileBytes)) / float64(others+heldPerByte*fileBytes)
		}
	})
	return func() { change(func() { jobs-- }) }
}

// Exclude has the collector leave no room for some bytes, for as long as their owner is in use. They should hold
// no pointers, so that collecting more often costs little.
func Exclude[T any](owner *T, bytes int) {
	add := func(bytes int) { change(func() { excludedBytes += bytes }) }
	add(bytes)
	runtime.AddCleanup(owner, add, -bytes)
}

// FitToHeap has the collector leave a small heap more room than its size, and a large one less, until the context ends.
func FitToHeap(ctx context.Context) {
	if ctx.Err() != nil {
		change(func() { heapShare = 1 })
		return
	}
	liveBytes := float64(max(smallBytes, read("/gc/heap/live:bytes")))
	change(func() { heapShare = max(largeHeapShare, leastRoomBytes/liveBytes) })
	// Nothing refers to this pointer, so the room is worked out again after the next collection.
	runtime.AddCleanup(new(*byte), FitToHeap, ctx)
}

// change runs edit under the lock, and then gives the collector the setting that follows from it.
func change(edit func()) {
	mu.Lock()
	defer mu.Unlock()
	edit()
	share := heapShare
	if jobs > 0 {
		share = jobShare
	}
	if excludedBytes > smallBytes {
		share = min(share, ordinaryBytes/float64(ordinaryBytes+excludedBytes))
	}
	if !isChanged {
		usualPercent = read("/gc/gogc:percent")
	}
	// Each new setting pauses the process for a moment.
	percent := max(1, int(float64(usualPercent)*share))
	if isOn := usualPercent > 0; isOn && percent != read("/gc/gogc:percent") {
		debug.SetGCPercent(percent)
		isChanged = percent != usualPercent
	}
}

func read(metric string) int {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64())
}
