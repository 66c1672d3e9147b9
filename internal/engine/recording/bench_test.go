package recording_test

import (
	"testing"
	"time"
)

// BenchmarkRecording runs a world of 100,000 entities, of which 1% change in each tick, and then
// saves and opens its recording. It reports both as multiples of the time that the ticks took.
func BenchmarkRecording(b *testing.B) {
	const (
		setup = `define health { hp: int, group: int }
			spawn 100000 health{group: i % 100}
			system hurt { set health.hp += 1 where health.group == tick % 100 }`
		ticks = "tick 2000"
	)
	for b.Loop() {
		start := time.Now()
		w := play(b, setup, ticks)
		running := time.Since(start)

		start = time.Now()
		file := encode(b, w)
		saving := time.Since(start)

		start = time.Now()
		tick, _, err := replay(b, file)
		opening := time.Since(start)
		if err != nil || tick != 2000 {
			b.Fatalf("the recording ends at tick %d: %v", tick, err)
		}

		b.ReportMetric(float64(len(file))/(1<<20), "MiB")
		b.ReportMetric(saving.Seconds(), "save-s")
		b.ReportMetric(opening.Seconds(), "open-s")
		b.ReportMetric(float64(saving)/float64(running), "save/run")
		b.ReportMetric(float64(opening)/float64(running), "open/run")
	}
}
