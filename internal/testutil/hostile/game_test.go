package hostile_test

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"iter"
	"log"
	"log/slog"
	"maps"
	"os"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/ecsctl/ecsctl/repl/remote"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/host"
)

// This file is the game, which is the test binary run again as a child process.

var (
	gameKind     = flag.String("game", "", "be the game of this kind, world or host, in place of testing")
	entityCount  = flag.Int("entities", 5000, "the number of entities in the game")
	timeBudget   = flag.Duration("budget", 50*time.Millisecond, "the game's time budget")
	memoryBudget = flag.Int("memory", 16, "the game's memory budget, in MiB")
	memoryCap    = flag.Int("cap", 1024, "the most memory that the system gives the game, in MiB")
)

type (
	Position struct{ X, Y float64 }
	Health   struct{ HP, Max int }
	Label    struct {
		Text  string
		Items []int
	}
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *gameKind == "" {
		os.Exit(m.Run())
	}
	if err := runGame(); err != nil {
		log.SetOutput(os.Stderr)
		log.Fatal(err)
	}
}

// gameReport is what the game prints for each line on its standard input.
type gameReport struct {
	// Stall is the longest frame since the last report. A frame counts for no more than the
	// processor time that the game used meanwhile, so that other programs do not distort it.
	Stall time.Duration
	// RealStall is the longest frame by the clock, which also shows a game that waits idly.
	RealStall time.Duration
	Frames    int
	// PeakBytes is all the memory that the Go runtime has taken from the system.
	PeakBytes uint64
}

// runGame serves the game until its standard input ends.
func runGame() error {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if err := capMemory(uint64(*memoryCap) << 20); err != nil {
		return err
	}
	newGame := newWorldGame
	if *gameKind == "host" {
		newGame = newHostGame
	}
	w, frame := newGame(*entityCount)
	server, err := remote.Serve(w, *gameKind, remote.Budget(*timeBudget), remote.Memory(*memoryBudget<<20))
	if err != nil {
		return err
	}
	defer server.Close()

	requests := make(chan struct{})
	go func() {
		defer close(requests)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			requests <- struct{}{}
		}
	}()

	// A report follows a frame that began after the request, so it proves that the game still runs.
	out := json.NewEncoder(os.Stdout)
	var report gameReport
	for {
		select {
		case <-time.After(frameGap):
			report.measure(frame)
		case _, open := <-requests:
			if !open {
				return nil
			}
			report.measure(frame)
			report.PeakBytes = mappedBytes()
			if err := out.Encode(report); err != nil {
				return err
			}
			report = gameReport{Frames: report.Frames}
		}
	}
}

// measure runs one frame, and adds it to the report.
func (r *gameReport) measure(frame func()) {
	start := time.Now()
	usedBefore := processorTime()
	frame()
	took := time.Since(start)
	r.Stall = max(r.Stall, min(took, processorTime()-usedBefore))
	r.RealStall = max(r.RealStall, took)
	r.Frames++
}

// mappedBytes returns all the memory that the Go runtime has taken from the system.
func mappedBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

const (
	frameLength = time.Second / 60
	// frameGap is the real time between two frames. A host serves a client only in a frame.
	frameGap = 200 * time.Microsecond
)

func newWorldGame(entities int) (w *world.World, frame func()) {
	w = world.New(world.HistoryLimit(*memoryBudget << 20))
	position := world.Register[Position](w)
	health := world.Register[Health](w)
	label := world.Register[Label](w)
	move := func(tx *world.Tx) error {
		for _, p := range position.EditEach(tx) {
			p.X++
			break
		}
		return nil
	}
	w.AddSystem(world.System{Name: "move", Writes: world.Uses(position), Run: move})
	_ = w.Update(func(tx *world.Tx) error { // The function returns no error.
		for i := range entities {
			tx.Spawn(position.Of(Position{X: float64(i)}), health.Of(Health{i % 100, 100}), label.Of(Label{Text: fmt.Sprint("e", i)}))
		}
		return nil
	})
	return w, func() { _ = w.Tick(frameLength) } // A client may make a system fail.
}

func newHostGame(entities int) (w *world.World, frame func()) {
	type id int
	var lastID id
	living := map[id]bool{}
	positions := map[id]Position{}
	healths := map[id]Health{}
	labels := map[id]Label{}
	spawn := func() id {
		lastID++
		living[lastID] = true
		return lastID
	}
	for i := range entities {
		e := spawn()
		positions[e] = Position{X: float64(i)}
		healths[e] = Health{i % 100, 100}
		labels[e] = Label{Text: fmt.Sprint("e", i)}
	}

	h := host.Maps[id]{
		Entities: func() iter.Seq[id] { return maps.Keys(living) },
		Alive:    func(e id) bool { return living[e] },
		Spawn:    spawn,
		Despawn: func(e id) {
			delete(living, e)
			delete(positions, e)
			delete(healths, e)
			delete(labels, e)
		},
		Components: []host.Store[id]{host.Map("", &positions), host.Map("", &healths), host.Map("", &labels)},
	}.Host()
	move := func() {
		if p, ok := positions[1]; ok {
			p.X++
			positions[1] = p
		}
	}
	return h.World(), func() {
		h.Frame(frameLength)
		h.System("move", move)
	}
}
