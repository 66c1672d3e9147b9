package inspector

import (
	"fmt"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/world"
)

// BenchmarkScale reports what an action costs with 1,000,000 entities, as a multiple of its cost with 1,000, and
// fails above 2. Each action reads from the world and draws the screen. Scrolling starts at the end of the list.
func BenchmarkScale(b *testing.B) {
	var worlds [2]*world.World
	for i, n := range []int{1000, 1_000_000} {
		worlds[i] = paused(b, fmt.Sprintf(`define position { x: int, y: int }
			define health { hp: int }
			define ai { target: entity }
			spawn @first health; spawn %d position{x: i %% 1000, y: floor(i / 1000)} health{hp: i} ai{target: @first}
			system rest { set @first.health.hp += 1 }`, n))
	}
	scroll := func(j *journey) {
		if j.screen.entities.list.Top == 0 {
			j.press("G")
		} else {
			j.press("<pgup>")
		}
	}
	for _, size := range screenSizes {
		for _, action := range []struct {
			name, keys string
			do         func(*journey)
		}{
			{"scroll", "Chp<enter>", scroll},
			{"scroll-sorted", "ohp<enter>", scroll},
			{"scroll-filtered", "Chp<enter>/health.hp % 2 == 0<enter>", scroll},
			{"redraw", "Chp<enter>", func(j *journey) { j.otherClientRuns("step rest") }},
		} {
			b.Run(fmt.Sprintf("%s/%dx%d", action.name, size.X, size.Y), func(b *testing.B) {
				var journeys [2]*journey
				for i, w := range worlds {
					journeys[i] = attach(b, w, Options{}).resize(size.X, size.Y).press(action.keys + "G")
				}
				var took [2]time.Duration
				for b.Loop() {
					for i, j := range journeys {
						start := time.Now()
						action.do(j)
						took[i] += time.Since(start)
					}
				}
				ratio := float64(took[1]) / float64(took[0])
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "ms/small")
				b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "ms/large")
				const enoughToJudge = 100
				b.ReportMetric(ratio, "large/small")
				if ratio > 2 && b.N >= enoughToJudge {
					b.Errorf("the large world takes %.1f times as long", ratio)
				}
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
