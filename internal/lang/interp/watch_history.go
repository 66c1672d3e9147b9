package interp

import (
	"encoding/csv"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/format/sheet"
	"github.com/ecsctl/ecsctl/schema"
)

// This file fills a new watch from history, and exports the samples of all watches.

// maxBackfillHold is how long filling a watch may hold up a game that is running.
const maxBackfillHold = 20 * time.Millisecond

var errBackfillTooSlow = errors.New("there is no time to go further back")

// backfill gives a new watch the samples that it would have taken. It goes back from the present
// until history, the watch's room or the time ends, or the expression fails.
func (r *runner) backfill(w *watch) {
	now := r.tx().Meta.Clock
	ticks := tickRange{since: max(r.world.History().EarliestTick(now), now.Tick-keptSamples), until: now.Tick}
	if ticks.since >= ticks.until || r.request.Reload || r.tx().Writable() {
		return
	}

	allowed := r.tx().Meter.TimeLeft() / 2
	if r.limits().Time > 0 && !r.world.Paused() {
		allowed = min(allowed, maxBackfillHold)
	}
	start := time.Now()
	_, err := r.replayWatch(w, ticks, func(tick int64, v any) error {
		w.samples = append(w.samples, sample{tick, sampleValue(r.tx(), v)})
		if time.Since(start) > allowed {
			return errBackfillTooSlow
		}
		return nil
	})
	slices.Reverse(w.samples)
	if errors.Is(err, errBackfillTooSlow) {
		r.note("filled in only from tick %d, to spare the game; trace gives the rest", w.samples[0].tick)
	}
	w.currentValue(r.ctx, r.tx()) // This compiles the watch for the present again.
}

// watchesAsCSV returns a table with a row for each tick that some watch sampled, and a column for each watch.
func (r *runner) watchesAsCSV() string {
	header := []string{"tick"}
	byTick := map[int64][]string{}
	for i, w := range r.interp.watches {
		header = append(header, sheet.Text(w.text))
		for _, s := range w.samples {
			if byTick[s.tick] == nil {
				byTick[s.tick] = make([]string, 1+len(r.interp.watches))
				byTick[s.tick][0] = strconv.FormatInt(s.tick, 10)
			}
			byTick[s.tick][1+i] = csvCell(s.value)
		}
	}

	records := [][]string{header}
	for _, tick := range slices.Sorted(maps.Keys(byTick)) {
		records = append(records, byTick[tick])
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // Writing to a Builder cannot fail.
	return text.String()
}

func csvCell(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return sheet.Text(v)
	case schema.Ref:
		return sheet.Text(v.String())
	}
	return schema.Format(v)
}
