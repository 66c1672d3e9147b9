package budget

import (
	"runtime"
	"time"
)

// threadUsage is what the operating system has counted for one thread.
type threadUsage struct {
	// idle grows by the time that the thread spends off a processor.
	idle time.Duration
	// waits counts the times that the thread has given up its processor of its own accord.
	waits int64
}

// Measure calls fn, and returns how long it took. If fn waited for nothing, that is its processor time,
// so that a busy machine does not make work look expensive. Only Linux gives that time.
func Measure(fn func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	start := time.Now()
	before := readThreadUsage()
	fn()
	after := readThreadUsage()
	elapsed := time.Since(start)

	if after.waits != before.waits {
		return elapsed
	}
	return max(elapsed-(after.idle-before.idle), 0)
}
