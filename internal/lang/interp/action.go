package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// This file calls and lists the actions that a game has registered.

func (in *interpreter) actionNames() (all []string) {
	for _, action := range in.world.Actions() {
		all = append(all, action.Name)
	}
	return all
}

// findAction returns the action that a user means by name, or nil.
func (in *interpreter) findAction(name string) *core.Action {
	actions := in.world.Actions()
	i := slices.IndexFunc(actions, func(a *core.Action) bool { return a.Name == name })
	if i < 0 {
		i = slices.IndexFunc(actions, func(a *core.Action) bool { return strings.EqualFold(a.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return actions[i]
}

// actionSignature returns a text such as "spawnOrc(int, string…)".
func actionSignature(action *core.Action) string {
	params := make([]string, len(action.Params))
	for i, t := range action.Params {
		params[i] = "any"
		if t != nil {
			params[i] = t.String()
		}
	}
	if action.Variadic {
		params[len(params)-1] += "…"
	}
	return names.Quote(action.Name) + "(" + strings.Join(params, ", ") + ")"
}

func listActions(r *runner) message.Rows {
	rows := message.Rows{Columns: []string{"action", "signature", "source"}}
	for _, action := range r.world.Actions() {
		rows.Rows = append(rows.Rows, []any{action.Name, actionSignature(action), action.Source})
	}
	return rows
}

// actionCall compiles a call of one of the game's actions.
func (c *compiler) actionCall(call *callSpec, action *core.Action) (executor, error) {
	given, want := len(call.arguments), len(action.Params)
	switch {
	case given != want && (!action.Variadic || given < want-1):
		return nil, call.Errorf("want %s, got %s", actionSignature(action), names.Count(given, "argument"))
	case action.Direct && call.inside != "":
		return nil, call.Errorf("%s changes the game directly and cannot be rolled back, so it cannot be called inside %s",
			names.Quote(action.Name), call.inside)
	case c.analysis != nil:
		return nil, call.Errorf("an action does not say what it reads and writes, so a system or procedure cannot call it")
	}
	programs, err := c.callArguments(call)
	if err != nil {
		return nil, err
	}
	c.edits = !action.Direct

	return func(r *runner) error {
		if r.readOnly() {
			return errReadOnly
		}
		args, err := r.actionArguments(action, programs)
		if err != nil {
			return err
		}
		if action.Direct {
			return r.afterTxLocked(func() error { return r.callDirect(call, action, args) })
		}
		result, err := action.Run(r.tx(), args)
		if err != nil {
			return call.Wrap(fmt.Errorf("action %s: %w", names.Quote(action.Name), err))
		}
		r.reportAction(action, result)
		return nil
	}, nil
}

// actionArguments evaluates the arguments, and converts each to the type of its parameter.
func (r *runner) actionArguments(action *core.Action, programs []*query.Program) ([]any, error) {
	args := make([]any, len(programs))
	for i, program := range programs {
		v, err := program.Eval()
		if err != nil {
			return nil, err
		}
		err = r.env.Exists(v)
		if t := action.Params[min(i, len(action.Params)-1)]; t != nil && err == nil {
			v, err = t.Coerce(v)
		}
		if err != nil {
			return nil, program.Wrap(err)
		}
		args[i] = v
	}
	return args, nil
}

// callDirect runs an action that changes the game itself. The caller holds the lock.
func (r *runner) callDirect(call *callSpec, action *core.Action, args []any) error {
	author := journal.Author{Cause: journal.ByUser, Name: "call " + call.Text()}
	result, err := r.world.CallDirect(r.ctx, author, action, args)
	if err != nil {
		return call.Wrap(fmt.Errorf("action %s: %w", names.Quote(action.Name), err))
	}
	return r.view(func() error {
		r.reportAction(action, result)
		return nil
	})
}

func (r *runner) reportAction(action *core.Action, result any) {
	switch {
	case result != nil:
		r.emit(message.Value{Value: r.env.Export(result)})
	case r.summaryDepth == 0:
		r.note("called %s", names.Quote(action.Name))
	}
}
