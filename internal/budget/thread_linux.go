package budget

import (
	"time"

	"golang.org/x/sys/unix"
)

// readThreadUsage returns the usage of the calling thread. The calls fail only for bad arguments.
func readThreadUsage() threadUsage {
	// Getrusage has processor times too, but updates them only at the kernel's ticks.
	var now, cpu unix.Timespec
	var counts unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_THREAD, &counts)
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &cpu)
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now)
	return threadUsage{
		idle:  time.Duration(now.Nano() - cpu.Nano()),
		waits: int64(counts.Nvcsw), //nolint:unconvert // The field is an int32 on 32-bit systems.
	}
}
