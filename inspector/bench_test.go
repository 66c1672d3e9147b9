package inspector

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkScale reports what an action costs with 1,000,000 entities, as a multiple of its cost with 1,000.
// Each includes reading from the world and drawing the screen, at the end of the list.
func BenchmarkScale(b *testing.B) {
	var journeys [2]*journey
	for i, n := range []int{1000, 1_000_000} {
		journeys[i] = start(b, fmt.Sprintf(`define position { x: int, y: int }; define health { hp: int }; define ai { target: entity }
			spawn @first health; spawn %d position{x: i %% 1000, y: floor(i / 1000)} health{hp: i} ai{target: @first}
			system rest { set @first.health.hp += 1 }`, n))
		journeys[i].press("Chp<enter>G")
	}
	actions := []struct {
		name string
		do   func(j *journey, round int)
	}{
		{"scroll", func(j *journey, round int) { j.press([]string{"<pgup>", "<pgdown>"}[round/4%2]) }},
		{"redraw", func(j *journey, _ int) { j.behind("step rest") }},
	}
	for _, size := range [][2]int{{80, 24}, {160, 48}} {
		for _, j := range journeys {
			j.resize(size[0], size[1])
		}
		for _, action := range actions {
			b.Run(fmt.Sprintf("%s/%dx%d", action.name, size[0], size[1]), func(b *testing.B) {
				var took [2]time.Duration
				for round := 0; b.Loop(); round++ {
					for i, j := range journeys {
						began := time.Now()
						action.do(j, round)
						took[i] += time.Since(began)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms/small")
				b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/large")
				b.ReportMetric(float64(took[1])/float64(took[0]), "large/small")
			})
		}
	}
}

// BenchmarkIdle reports the share of a processor that polling a paused world takes.
func BenchmarkIdle(b *testing.B) {
	j := attach(b, pausedRoguelike(b), Options{}).resize(160, 48)
	for b.Loop() {
		j.wait()
	}
	const pollsPerSecond = 4
	b.ReportMetric(100*pollsPerSecond*b.Elapsed().Seconds()/float64(b.N), "%cpu")
}
