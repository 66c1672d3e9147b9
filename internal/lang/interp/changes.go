package interp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// defaultChanges is how many changes are listed before the rest are summed up.
const defaultChanges = 50

func (r *runner) changeLimit() int { return cmp.Or(max(r.request.MaxRows, 0), defaultChanges) }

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

func (r *runner) changes(title string, net journal.Net, limit int) protocol.Changes {
	if r.interp.sampledBackend != "" {
		title += " (sampled)"
	}
	out := protocol.Changes{Title: title + ": nothing changed"}
	for change := range net.Changes {
		if len(out.Changes) == limit {
			out.Summary = summary(net.Tallies())
			break
		}
		entity := refOrZero(r.tx(), change.Entity)
		entity.Dead = false // it may be by now, but that is not the news
		out.Changes = append(out.Changes, protocol.Change{Op: string(change.Op), Entity: entity, Path: change.Path, Old: r.env.Export(change.Old), New: r.env.Export(change.New)})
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
	since, limit := p.optionalClause("since"), p.optionalClause("limit")
	return func(c *compiler) (plan, error) {
		tick, err := c.optionalValue(since)
		if err != nil {
			return nil, err
		}
		return c.withCount(limit, int64(c.runner.changeLimit()), func(limit int64) error {
			title, from, to, err := c.runner.changeRange(tick)
			if err != nil {
				return err
			}
			h := c.runner.world.History()
			for _, e := range h.Entries()[from:] {
				if name := e.Redefines(); name != "" && e.Cause == journal.ByUser {
					c.runner.warn("%s was defined or changed at tick %d; only what came after is listed for it", names.Quote(name), e.Tick())
				}
			}
			if slices.ContainsFunc(h.Entries()[from:to], func(e *journal.Entry) bool { return e.Coverage != journal.CoversAll }) {
				title += ", in what was recorded"
			}
			c.runner.emit(c.runner.changes(title, h.Net(c.tx(), from, to), int(min(limit, maxResults))))
			return nil
		})
	}
}

// changeRange finds the entries since a tick or, without one, those of the last
// step: one system run, or one tick if the tick command finished it.
func (r *runner) changeRange(since *query.Program) (title string, from, to int, err error) {
	h, clock := r.world.History(), r.tx().Meta.Clock
	entries := h.Entries()
	if followed, all := r.interp.Recorded(); r.interp.sampledBackend != "" && followed == nil && !all && h.RunCount() == 0 {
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
	if last != r.interp.lastTickEnd || last.Cause != journal.ByTick {
		return runTitle(last), from, from + 1, nil
	}
	first := slices.IndexFunc(entries, func(e *journal.Entry) bool { return e.Cause == journal.ByTick && e.Before.Tick == last.Before.Tick })
	return fmt.Sprintf("tick %d", last.Tick()), first, from + 1, nil
}
