package world

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// System is a step of every tick.
type System struct {
	Name string
	// Reads and Writes declare the components and resources that Run may touch.
	// A write implies a read, and spawning writes the new entity's components.
	Reads, Writes []Handle
	// Run is one transaction.
	Run func(*Tx) error

	// Every or EveryTicks, if set, is the time between runs.
	Every      time.Duration
	EveryTicks int
	// Always keeps the system running while the world is paused.
	Always bool
	// Parallel lets the system run at the same time as its neighbours in the
	// order, if they say so too and none writes what another touches. It may then
	// not spawn, despawn or name an entity. The outcome is that of running in turn.
	Parallel bool
	// Before or After places the system next to one already added. With
	// neither, it goes last.
	Before, After string
}

// AddSystem adds a system to the tick. If a loaded file lists a Go system of that
// name, it takes over its place, toggle and clock. AddSystem panics if the system
// is incomplete, or if its name is taken or its neighbour unknown.
func (w *World) AddSystem(s System) {
	if err := w.core().GameUpdate(func(tx *journal.Tx) error { return addSystem(tx, s) }); err != nil {
		panic(fmt.Errorf("world: adding system %q: %w", s.Name, err))
	}
}

func addSystem(tx *journal.Tx, s System) error {
	switch at := tx.Meta.Index(s.Name); {
	case s.Name == "" || s.Run == nil:
		return errors.New("it needs a Name and a Run")
	case !utf8.ValidString(s.Name):
		return errors.New("its name is not UTF-8")
	case s.Every < 0 || s.EveryTicks < 0 || (s.Every > 0 && s.EveryTicks > 0):
		return errors.New("it needs at most one of Every and EveryTicks, and not below zero")
	case at >= 0 && (tx.Meta.Systems[at].Run != nil || tx.Meta.Systems[at].Script != nil):
		return errors.New("the name is taken")
	}
	sys := &journal.System{
		Name:     s.Name,
		Writes:   handleNames(s.Writes, nil),
		Declared: true,
		Every:    journal.Interval{Duration: s.Every, Ticks: int64(s.EveryTicks)},
		Always:   s.Always,
		Parallel: s.Parallel,
		Run:      func(tx *journal.Tx) error { return s.Run(&Tx{tx}) },
	}
	sys.Reads = handleNames(s.Reads, sys.Writes)
	return tx.Meta.Put(sys, s.Before, s.After)
}

// handleNames returns the sorted names of the handles, without those in except.
func handleNames(handles []Handle, except []string) (names []string) {
	for _, h := range handles {
		if name := h.table().Name; !slices.Contains(except, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// SetEnabled switches a system on or off.
func (w *World) SetEnabled(system string, enabled bool) error {
	return w.core().GameUpdate(func(tx *journal.Tx) error {
		sys, err := tx.Meta.Resolve(system)
		if err == nil {
			tx.Meta.Enable(sys.Name, enabled)
		}
		return err
	})
}
