package world

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// System describes a function that the world calls in each tick, or at an interval.
type System struct {
	// Name identifies the system in commands and errors. It must be unique.
	Name string
	// Reads and Writes declare the components and resources that Run may access. Anything in Writes
	// may also be read. To spawn an entity, list its components in Writes.
	Reads, Writes []Handle
	// Run is the system's code. Each call runs in its own transaction.
	Run func(*Tx) error

	// Every is the simulated time between runs. If both Every and EveryTicks are zero, the system
	// runs in every tick.
	Every time.Duration
	// EveryTicks is the number of ticks between runs. Set at most one of Every and EveryTicks.
	EveryTicks int
	// Always keeps the system running while the world is paused.
	Always bool
	// Parallel lets the system run at the same time as the systems next to it in the order. They
	// run together only if all of them set Parallel, and none writes data that another reads or
	// writes. The result is the same as if they had run one after another.
	//
	// A parallel system must not spawn, despawn or name entities.
	Parallel bool
	// Before or After names a system that was added earlier, and places this one directly before or
	// after it. If both are empty, this system runs last.
	Before, After string
}

// AddSystem adds a system to the world.
//
// A saved world lists its Go systems, but does not contain their code. If the world was loaded from
// a file that lists a Go system with this name, s supplies the code. The system keeps its saved
// place in the order, its enabled state and its interval timer.
//
// AddSystem panics if s lacks a Name or Run, has an invalid interval, or has a name that is already
// in use. It also panics if Before or After names an unknown system.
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
		Source:   core.SourceOf(reflect.ValueOf(s.Run).Pointer()),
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

// SetEnabled enables or disables the named system. It returns an error if there is no such system.
func (w *World) SetEnabled(system string, enabled bool) error {
	return w.core().GameUpdate(func(tx *journal.Tx) error {
		sys, err := tx.Meta.Resolve(system)
		if err == nil {
			tx.Meta.Enable(sys.Name, enabled)
		}
		return err
	})
}
