package brp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Run implements [engine.Stepper].
func (p *PluginSession) Run(ctx context.Context, plan engine.Plan, yield func(*engine.Delta) bool) error {
	p.noteGameChanged()
	// A request is never cancelled, because its reply has events that are not sent again.
	requestCtx := context.WithoutCancel(ctx)
	if err := p.call(requestCtx, runMethod, p.runParams(plan)).err(); err != nil {
		return err
	}

	more := plan.System == ""
	for {
		state, err := p.poll(requestCtx, !more || ctx.Err() != nil)
		if err != nil {
			return err
		}
		err = p.deliver(state, plan, func(delta *engine.Delta) { more = yield(delta) && more })
		if err != nil {
			return err
		}
		if !state.Held {
			continue
		}
		if !more || ctx.Err() != nil {
			return nil
		}
		if err := p.call(requestCtx, runMethod, nil).err(); err != nil {
			return err
		}
	}
}

func (p *PluginSession) runParams(plan engine.Plan) jsonObject {
	wire := &runPlan{Watch: p.watchOf(plan.Watch), Lockstep: plan.Lockstep}
	params := jsonObject{"plan": wire}
	for id, sys := range p.systems {
		if slices.Contains(plan.Before, sys.Name) {
			wire.Before = append(wire.Before, id)
		}
		if plan.Disabled[sys.Name] {
			wire.Disabled = append(wire.Disabled, id)
		}
		if sys.Builtin {
			wire.TracedByTicks = append(wire.TracedByTicks, id)
		}
		if sys.Name == plan.System {
			params["system"] = id
		}
	}
	return params
}

// poll returns what has happened since the last poll, and with hold asks the game to stop. It waits
// until the game is held, or has ended a frame.
func (p *PluginSession) poll(ctx context.Context, hold bool) (state progress, err error) {
	err = p.call(ctx, pollMethod, jsonObject{"hold": hold}).decode(&state)
	if err == nil && state.Systems != nil {
		p.unreported = p.base.describeSystems(state.Systems)
		p.systems = map[int]*journal.System{}
		for i, info := range state.Systems {
			p.systems[info.ID] = p.unreported[i]
		}
	}
	return state, err
}

func lateSystemsNotice(paths []string) string {
	short := make([]string, len(paths))
	for i, path := range paths {
		short[i] = names.Quote(names.RustName(path))
	}
	return "these systems were added after the game had started, so they are not listed, stepped or traced: " +
		strings.Join(short, ", ")
}

// takeSystems returns the systems if no delta has had them yet, and otherwise nil.
func (p *PluginSession) takeSystems() []*journal.System {
	systems := p.unreported
	p.unreported = nil
	return systems
}

// deliver yields the deltas for the result of a poll.
func (p *PluginSession) deliver(state progress, plan engine.Plan, yield func(*engine.Delta)) error {
	if systems := p.takeSystems(); systems != nil {
		yield(&engine.Delta{Author: journal.Author{Cause: journal.ByGame}, Systems: systems})
	}
	// The notice waits for a step or a breakpoint. When the session opens, no client is there to get it.
	if plan.Lockstep && len(state.LateSystems) > p.lateSystemsNamed {
		p.lateSystemsNamed = len(state.LateSystems)
		notice := lateSystemsNotice(state.LateSystems)
		yield(&engine.Delta{Author: journal.Author{Cause: journal.ByGame}, Tick: p.tick, Notice: notice})
	}
	for i := range state.Events {
		delta, err := p.deltaOf(&state.Events[i], plan)
		if err != nil {
			return err
		}
		yield(delta)
	}
	if state.Next != nil && p.systems[*state.Next] != nil {
		yield(&engine.Delta{Unchanged: true, Next: p.systems[*state.Next].Name})
	}
	return nil
}

// deltaOf converts an event, and moves the session's clock past it.
func (p *PluginSession) deltaOf(e *event, plan engine.Plan) (*engine.Delta, error) {
	delta := &engine.Delta{Author: journal.Author{Cause: journal.ByGame}}
	p.translate(&e.Changes, delta)
	switch e.Kind {
	case refusedEvent:
		return nil, engine.RefusedError{Reason: fmt.Errorf("%s cannot run now: %s", names.Quote(plan.System), e.Reason)}
	case failedEvent:
		delta.Notice = fmt.Sprintf("%s failed: %s", names.Quote(plan.System), e.Reason)
	case survivedEvent:
		delta.Notice = "an error followed an edit in the middle of a frame, and the game went on: " + e.Reason
	case frameEvent:
		p.tick++
		delta.Author.Cause = journal.ByTick
		delta.DT = e.Seconds
	case runEvent, commandsEvent:
		sys := p.systems[e.System]
		if sys == nil {
			return nil, fmt.Errorf("the plugin reported system %d, which it has not described", e.System)
		}
		credit(delta, sys, e, plan)
	}
	delta.Tick = p.tick
	return delta, nil
}

// credit makes delta the work of the system that an event is about.
func credit(delta *engine.Delta, sys *journal.System, e *event, plan engine.Plan) {
	delta.Author = journal.Author{Cause: journal.ByTick, Name: sys.Name}
	delta.LastSystem = sys.Name
	delta.Took = time.Duration(e.Seconds * float64(time.Second))
	switch {
	case plan.System != "":
		delta.Author.Cause = journal.ByStep
	case sys.Builtin:
		delta.Author.Role = journal.AsBuiltin
		delta.Unchanged = e.Changes.isEmpty() && len(delta.Define) == 0
		delta.Sources = nil // The engine's lines would fill history, and help nobody.
	case e.Kind == commandsEvent:
		delta.Author.Role = journal.AsCommands
	}
}
