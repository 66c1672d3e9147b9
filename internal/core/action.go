package core

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Action is one of the game's own functions, which a client runs with the call command.
type Action struct {
	Name string
	// Params holds the type of each argument. A nil type takes any value.
	Params []*schema.Type
	// Variadic is set if the last of Params stands for any number of arguments.
	Variadic bool
	// Source is "FILE:LINE", or "".
	Source string
	// Direct is set if the function changes the game's data itself, and not through the transaction.
	// What it does is then found by comparing, and cannot be rolled back or undone.
	Direct bool
	// Run calls the function with arguments that fit Params, and returns its result or nil.
	Run func(tx *journal.Tx, args []any) (any, error)
}

// actionTable is safe for concurrent use, so that a game can add actions from anywhere.
type actionTable struct {
	mu   sync.Mutex
	list []*Action // sorted by name, and copied before any change
}

// AddAction registers an action, in place of any that has its name. It needs no lock.
func (w *World) AddAction(action *Action) {
	w.actions.mu.Lock()
	defer w.actions.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(w.actions.list), func(a *Action) bool { return a.Name == action.Name })
	list = append(list, action)
	slices.SortFunc(list, func(a, b *Action) int { return cmp.Compare(a.Name, b.Name) })
	w.actions.list = list
}

// Actions returns the actions, sorted by name. It needs no lock. The caller must not change the slice.
func (w *World) Actions() []*Action {
	w.actions.mu.Lock()
	defer w.actions.mu.Unlock()
	return w.actions.list
}

// CallDirect runs a direct action outside any transaction. What it changes in the recorded tables
// joins history as the work of author, even if it then fails.
func (w *World) CallDirect(ctx context.Context, author journal.Author, action *Action, args []any) (result any, err error) {
	err = w.View(ctx, func(tx *journal.Tx) (err error) {
		result, err = action.Run(tx, args)
		return err
	})
	if g := w.hostedGame(); g != nil {
		err = errors.Join(err, g.noteDirectCall(ctx, author))
	}
	return result, err
}

// noteDirectCall records what an action has done to the game.
func (g *externalGame) noteDirectCall(ctx context.Context, author journal.Author) error {
	g.invalidate()
	g.frame.noteEdit()
	if err := g.discover(ctx); err != nil || len(g.shadow) == 0 {
		return err
	}
	coverage := journal.CoversAll
	if len(g.shadow) < len(g.allTables()) {
		coverage = journal.CoversSome
	}
	_, err := g.capture(ctx, author, g.shadow.Layouts(), coverage, nil)
	return err
}
