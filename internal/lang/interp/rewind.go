package interp

import (
	"errors"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file has the commands that move time backward: back and rewind.

// historySearch returns the index of the first history entry to revert, in order to go back n steps.
type historySearch func(h *journal.History, now journal.Clock, n int64) (int, error)

// parseBack reads "back [N]", which counts system runs.
func parseBack(p *parser) checker {
	return revertChecker(p.optionalExpr(), seekRuns, func(h *journal.History, _ journal.Clock, n int64) (int, error) {
		return h.IndexOfRun(n)
	})
}

// parseRewind reads "rewind [N]", which counts ticks, and "rewind to TICK".
func parseRewind(p *parser) checker {
	// A variable may be called to, so the word is a clause only if it cannot start the count.
	isCount := p.Lookahead(func() {
		p.optionalExpr()
		p.End()
	}) == nil
	word := p.Peek()
	if !word.Is("to") || p.atCommandEnd(p.After(word)) {
		return revertChecker(p.optionalExpr(), seekTicks, (*journal.History).IndexOfTick)
	}
	var asCount checker
	if isCount {
		_ = p.Lookahead(func() { asCount = revertChecker(p.Expr(), seekTicks, (*journal.History).IndexOfTick) })
	}
	var asTick checker
	readTick := func() {
		p.Next()
		asTick = rewindToChecker(p.moment())
	}
	if isCount && p.Lookahead(readTick) != nil {
		p.Expr()
		return asCount
	}
	readTick()
	return func(c *compiler) (executor, error) {
		if isCount && c.knowsName(word) {
			return asCount(c)
		}
		return asTick(c)
	}
}

// rewindToChecker returns the checker of "rewind to TICK".
func rewindToChecker(spec momentSpec) checker {
	return func(c *compiler) (executor, error) {
		evalMoment, err := c.compileMoment(spec)
		return func(r *runner) error {
			moment, err := evalMoment()
			if err != nil {
				return err
			}
			search := func(h *journal.History, now journal.Clock, _ int64) (int, error) {
				i, err := h.IndexAt(moment, now)
				if err == nil && i == len(h.Entries()) {
					err = errors.New("the world is there already")
				}
				return i, spec.tick.Wrap(err)
			}
			return r.afterTxLocked(func() error {
				if seeker := r.world.Seeker(); seeker != nil {
					return r.seek(func() error { return spec.tick.Wrap(seeker.Seek(r.ctx, moment)) })
				}
				return r.revert(0, search)
			})
		}, err
	}
}

func revertChecker(count *syntax.Expr, seek seekFunc, search historySearch) checker {
	return func(c *compiler) (executor, error) {
		r := c.runner
		return c.withCount(count, 1, func(n int64) error {
			if n == 0 {
				return count.Errorf("want a number above 0")
			}
			return r.afterTxLocked(func() error {
				if seeker := r.world.Seeker(); seeker != nil {
					return r.seek(func() error { return seek(r.ctx, seeker, r.world.Clock(), n) })
				}
				return r.revert(n, search)
			})
		})
	}
}

// revert takes the world back n steps, and pauses it. The caller holds the lock.
func (r *runner) revert(n int64, search historySearch) error {
	var first int
	err := r.view(func() (err error) {
		first, err = search(r.world.History(), r.tx().Meta.Clock, n)
		return err
	})
	if err != nil {
		return err
	}

	entries := r.world.History().Entries()[first:]
	reverted := describeEntries(entries)
	partial := slices.ContainsFunc(entries, isPartial)
	tuningNotes := describeTuning(entries)
	restored, err := r.world.GoBack(r.ctx, first)
	if err != nil {
		return err
	}
	r.world.Pause(r.session.holder)

	return r.view(func() error {
		r.note("took back %s; paused %s", reverted, r.position())
		for _, note := range tuningNotes {
			r.note("%s", note)
		}
		r.reportUnrestored(restored)
		if partial && !restored.WholeGame {
			r.warn("the game ran freely, so only the components that were being recorded went back")
		}
		return nil
	})
}

// describeEntries sums up history entries, such as "3 system runs and 1 edit".
func describeEntries(entries []*journal.Entry) string {
	var runs, edits int
	for _, e := range entries {
		if e.IsRun() {
			runs++
		} else if e.Cause == journal.ByUser && len(e.Records) > 0 && e.Redefines() == "" {
			edits++
		}
	}
	text := names.Count(runs, "system run")
	if runs == 1 && entries[0].IsRun() {
		text = runTitle(entries[0])
	}
	if edits > 0 {
		text += " and " + names.Count(edits, "edit")
	}
	return text
}

// describeTuning says which of the numbers that were changed in some entries a rewind keeps.
func describeTuning(entries []*journal.Entry) (notes []string) {
	add := func(note string) {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, e := range entries {
		if e.Cause != journal.ByUser {
			continue
		}
		for _, record := range e.Records {
			switch r, _ := record.(*journal.Redefinition); {
			case r == nil || !r.OnlyTunes():
			case r.To.Resource:
				add("kept the new value of " + names.Quote(r.To.Name))
			default:
				add("kept the new defaults of " + names.Quote(r.To.Name))
			}
		}
		for p := range e.Patches() {
			switch l := p.Old.Layout; {
			case l.Resource && l.Go == nil && !l.External:
				add("did not keep the value that you set in " + names.Quote(l.Name) + "; a value that define gives is kept")
			case l.Resource:
				add("did not keep the value that you set in " + names.Quote(l.Name))
			}
		}
	}
	return notes
}
