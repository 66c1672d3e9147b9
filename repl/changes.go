package repl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// defaultChanges is how many changes are listed before the rest are summed up.
const defaultChanges = 50

func (c *compiler) changeLimit() int { return cmp.Or(max(c.request.MaxRows, 0), defaultChanges) }

func runTitle(e *journal.Entry) string {
	if e.Cause == journal.ByTick {
		return fmt.Sprintf("%s in tick %d", names.Quote(e.Name), e.Tick())
	}
	return names.Quote(e.Name)
}

func lastRun(h *journal.History) *journal.Entry {
	if i, err := h.Runs(1); err == nil {
		return h.Entries()[i]
	}
	return nil
}

func (c *compiler) changes(title string, net journal.Net, limit int) Changes {
	if c.sampled != "" {
		title += " (sampled)"
	}
	out := Changes{Title: title + ": nothing changed"}
	for change := range net.Changes {
		if len(out.Changes) == limit {
			out.Summary = summary(net.Tallies())
			break
		}
		entity := refOrZero(c.tx(), change.Entity)
		entity.Dead = false // it may be by now, but that is not the news
		out.Changes = append(out.Changes, Change{string(change.Op), entity, change.Path, c.env.Export(change.Old), c.env.Export(change.New)})
	}
	if n := net.Touched(); n > 0 {
		out.Title = title + ": " + names.Count(n, "entity") + " changed"
	} else if len(net.Patches) > 0 {
		out.Title = title + ": only resources changed"
	}
	return out
}

func summary(tallies []journal.Tally) string {
	var parts []string
	for _, t := range tallies {
		name := names.Quote(t.Component)
		deeds := []string{name + " added to", name + " removed from", name + " changed in"}
		if t.Component == "" {
			deeds = []string{"spawned", "despawned", ""}
		}
		for i, n := range []int{t.Added, t.Removed, t.Changed} {
			if n > 0 {
				parts = append(parts, fmt.Sprintf("%s %d", deeds[i], n))
			}
		}
	}
	return "in all: " + strings.Join(parts, ", ")
}

func parseChanges(p *parser) planner {
	since, limit := p.optional("since"), p.optional("limit")
	return func(c *compiler) (plan, error) {
		tick, err := c.maybe(since)
		if err != nil {
			return nil, err
		}
		return c.counted(limit, int64(c.changeLimit()), func(limit int64) error {
			title, from, to, err := c.changeRange(tick)
			if err != nil {
				return err
			}
			h := c.control.History()
			for _, e := range h.Entries()[from:] {
				if name := e.Redefines(); name != "" && e.Cause == journal.ByUser {
					c.warn("%s was defined or changed at tick %d; only what came after is listed for it", names.Quote(name), e.Tick())
				}
			}
			if slices.ContainsFunc(h.Entries()[from:to], func(e *journal.Entry) bool { return e.Coverage != journal.CoversAll }) {
				title += ", in what was recorded"
			}
			c.emit(c.changes(title, h.Net(c.tx(), from, to), int(min(limit, maxResults))))
			return nil
		})
	}
}

// changeRange finds the entries since a tick or, without one, those of the last
// step: one system run, or one tick if the tick command finished it.
func (c *compiler) changeRange(since *query.Program) (title string, from, to int, err error) {
	h, clock := c.control.History(), c.tx().Meta.Clock
	entries := h.Entries()
	if followed, all := c.Recorded(); c.sampled != "" && followed == nil && !all && h.RunCount() == 0 {
		return "", 0, 0, errors.New("this game's changes are found by sampling; first say of what, with record NAME, watch or break")
	}
	if since != nil {
		tick, err := query.Count(since, 0)
		if err == nil && tick > clock.Tick {
			err = fmt.Errorf("the world is only at tick %d", clock.Tick)
		}
		if err == nil {
			from, err = h.Since(tick, clock)
		}
		return fmt.Sprintf("since tick %d", tick), from, len(entries), since.Wrap(err)
	}
	if from, err = h.Runs(1); err != nil {
		return "", 0, 0, errors.New("history holds no system run yet; step or tick first")
	}
	last := entries[from]
	if last != c.ticked || last.Cause != journal.ByTick {
		return runTitle(last), from, from + 1, nil
	}
	first := slices.IndexFunc(entries, func(e *journal.Entry) bool { return e.Cause == journal.ByTick && e.Before.Tick == last.Before.Tick })
	return fmt.Sprintf("tick %d", last.Tick()), first, from + 1, nil
}
