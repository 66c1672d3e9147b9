package inspector

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// This file moves the panes to the moment of a change.

// write identifies a row of why.
type write struct {
	place  link.Code
	tick   int64
	author string
	// later counts the author's later writes to the same value in that tick.
	later int
}

// showWrite shows the moment just after a write.
func (s *session) showWrite(w write) {
	if w.tick <= s.historyStart {
		s.showTick(w.tick)
		return
	}
	s.fetchRuns(w.tick, func(systems []string) {
		var steps []int64
		for i, system := range systems {
			if system == w.author {
				steps = append(steps, int64(i+1))
			}
		}
		if len(steps) == 0 {
			s.showTick(w.tick)
			return
		}
		find := func(ctx context.Context, _ repl.Conn) (int64, error) { return w.findStep(ctx, s.Conn, steps) }
		fetch(s, find, func(step int64) { s.showRun(w.tick, systems, int(step)) })
	})
}

// findStep returns the one that made the write, among the steps in which its author ran.
func (w write) findStep(ctx context.Context, conn repl.Conn, steps []int64) (int64, error) {
	toSkip := w.later
	for i := len(steps) - 1; i > 0; i-- {
		before, err := w.valueAfter(ctx, conn, steps[i]-1)
		if err != nil {
			return 0, err
		}
		after, err := w.valueAfter(ctx, conn, steps[i])
		switch {
		case err != nil:
			return 0, err
		case reflect.DeepEqual(before, after):
		case toSkip == 0:
			return steps[i], nil
		default:
			toSkip--
		}
	}
	return steps[0], nil
}

// valueAfter returns the place's value after a step of the tick, or nil if it had none.
func (w write) valueAfter(ctx context.Context, conn repl.Conn, step int64) (any, error) {
	moment := link.Moment{Tick: w.tick - 1, Step: step}.Code()
	result, err := link.Read[repl.Value](ctx, conn, link.Window{}, link.Fill("at % print %", moment, w.place))
	if _, refused := errors.AsType[*repl.Error](err); refused {
		return nil, nil
	}
	// The place may be a whole entity, whose value is all its components.
	if _, ok := result.Value.(schema.Ref); ok && !strings.ContainsAny(w.place.String(), ".[") {
		return link.Read[repl.Entity](ctx, conn, link.Window{}, link.Fill("at % show % limit 0", moment, w.place))
	}
	return result.Value, err
}
