package core

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// maxTickStates is for how many ticks a world keeps the snapshots of a game that has [StateHooks].
const maxTickStates = 600

// StateHooks copy and restore all of an external game's state, which includes what ecsctl cannot see.
type StateHooks struct {
	Snapshot func() (any, error)
	Restore  func(state any) error
}

// gameState is one result of [StateHooks.Snapshot].
type gameState struct{ value any }

// SetStateHooks gives an external game's world its hooks. It must be called before the world is used.
func (w *World) SetStateHooks(hooks StateHooks) {
	w.stateHooks = &hooks
	w.tickStates = map[int64]*gameState{}
}

// snapshotGame calls the snapshot hook. It returns nil if there is none.
func (w *World) snapshotGame() (state *gameState, err error) {
	if w.stateHooks == nil {
		return nil, nil
	}
	defer recoverAsError(&err)
	value, err := w.stateHooks.Snapshot()
	if err != nil {
		return nil, fmt.Errorf("the game's snapshot hook: %w", err)
	}
	return &gameState{value}, nil
}

// keepTickState keeps a snapshot of a game that is between two ticks, for a rewind. It takes none
// unless the whole game is being recorded, because only then is history able to follow the rewind.
func (w *World) keepTickState(recordedWhole bool) {
	clock := w.Clock()
	if w.stateHooks == nil || clock.LastSystem != "" {
		return
	}
	delete(w.tickStates, clock.Tick)
	if !w.historyOn() {
		clear(w.tickStates)
		return
	}
	if !recordedWhole {
		return
	}
	if len(w.tickStates) >= maxTickStates {
		delete(w.tickStates, slices.Min(slices.Collect(maps.Keys(w.tickStates))))
	}
	if state, err := w.snapshotGame(); err == nil { // Without a snapshot, a rewind restores only components.
		w.tickStates[clock.Tick] = state
	}
}

// GoBack is like [World.Revert]. If the index is between two ticks and the game's hook took a snapshot
// there, it restores that, and so can cross spawns and despawns.
func (w *World) GoBack(ctx context.Context, index int) (Restored, error) {
	entries := w.history.Entries()
	var state *gameState
	if index < len(entries) && !slices.ContainsFunc(entries[index:], changesType) {
		if clock := entries[index].Before.Clock; clock.LastSystem == "" && index == w.history.IndexAfterTick(clock.Tick) {
			state = w.tickStates[clock.Tick]
		}
	}
	if state == nil {
		_, err := w.Revert(ctx, index)
		return Restored{}, w.suggestSnapshots(err, entries[min(index, len(entries)):])
	}

	c := &Checkpoint{game: state, turnovers: w.TurnoversBefore(index)}
	err := w.View(ctx, func(present *journal.Tx) error {
		return w.WithPast(present, func(past *journal.Past) error {
			c.Image = past.Begin(ctx, index).TakeImage(false)
			return nil
		})
	})
	if err != nil {
		return Restored{}, err
	}
	return w.restore(ctx, c, index, true)
}

// suggestSnapshots adds advice to the error of taking back some entries, if a snapshot could have done that.
func (w *World) suggestSnapshots(err error, entries []*journal.Entry) error {
	switch {
	case err == nil || w.hostedGame() == nil || slices.ContainsFunc(entries, changesType):
		return err
	case w.stateHooks != nil:
		return fmt.Errorf("%w; a snapshot is kept only between two ticks, for the last %d that were wholly recorded", err, maxTickStates)
	case slices.ContainsFunc(entries, spawnsOrDespawns):
		return fmt.Errorf("%w; the host.Snapshots option lets a rewind cross spawns and despawns", err)
	}
	return err
}

func spawnsOrDespawns(e *journal.Entry) bool {
	spawned, despawned := e.SpawnsAndDespawns()
	return spawned+despawned > 0
}

// restoreGame calls the restore hook, and tells subscribers what that changed. History is not told.
func (g *externalGame) restoreGame(ctx context.Context, state *gameState) (err error) {
	defer func() {
		if err != nil {
			g.dropHistory() // The hook may have done part of its work.
		}
	}()
	defer recoverAsError(&err)
	err = g.w.stateHooks.Restore(state.value)
	g.invalidate()
	if err != nil {
		return fmt.Errorf("the game's restore hook: %w", err)
	}
	if err := g.discover(ctx); err != nil || len(g.shadow) == 0 {
		return err
	}
	_, err = g.capture(ctx, journal.Author{Cause: journal.ByRewind}, g.shadow.Layouts(), journal.CoversAll, nil)
	return err
}

// reconcileHistory records how a restored game differs from the state at which history now ends. An
// entity that has returned has a new handle, so to history the game has replaced it.
func (g *externalGame) reconcileHistory(ctx context.Context, expected journal.Shadow) {
	entry, err := g.w.transact(context.WithoutCancel(ctx), gameAuthor, journal.RecordBoth, func(tx *journal.Tx) error {
		expected.Capture(tx, expected.Layouts())
		return nil
	})
	switch {
	case err != nil:
		g.w.history.Clear()
	case len(entry.Records) > 0:
		g.w.history.Append(entry)
	}
}

// shadowsWholeGame reports whether history follows every table of a game that has state hooks.
func (w *World) shadowsWholeGame() bool {
	g := w.hostedGame()
	return w.stateHooks != nil && len(g.shadow) == len(g.allTables())
}
