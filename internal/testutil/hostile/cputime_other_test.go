//go:build !unix

package hostile_test

import "time"

var processStart = time.Now()

// processorTime falls back on real time, because this system has no getrusage.
func processorTime() time.Duration { return time.Since(processStart) }
