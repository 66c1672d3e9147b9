//go:build unix

package benchworld_test

import (
	"flag"
	"syscall"
	"time"
)

func init() {
	const usage = "measure processor time, which a busy machine disturbs less than wall-clock time"
	flag.BoolFunc("cputime", usage, func(string) error {
		clock = processorTime
		usesProcessorTime = true
		return nil
	})
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
