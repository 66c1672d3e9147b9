package save

import (
	"fmt"
	"os"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/world"
)

// Recorder writes a world and its history to a recording, which ecsctl opens and replays.
type Recorder recfile.Recorder

// Record makes w keep its history from now on, within its history limit, and returns the recorder
// that can write it to path. The name should end in .ecsrec. This line records a crash:
//
//	defer save.Record(w, "crash.ecsrec").OnPanic()
//
// A game with its own ECS calls the Record method of its host instead.
func Record(w *world.World, path string) *Recorder {
	return (*Recorder)(recfile.NewRecorder((*core.World)(w), path, nil))
}

// Save writes the recording now, and may be called again later. It must not be called from a
// system. After any failure, the file is either unchanged or complete.
func (r *Recorder) Save() error { return (*recfile.Recorder)(r).Save() }

// OnPanic must be deferred. If the goroutine is panicking, OnPanic writes the recording, says so on
// standard error, and lets the panic go on.
func (r *Recorder) OnPanic() {
	panicValue := recover()
	if panicValue == nil {
		return
	}
	if err := r.Save(); err != nil {
		fmt.Fprintln(os.Stderr, "ecsctl: the recording was not saved:", err)
	} else {
		fmt.Fprintln(os.Stderr, "ecsctl: saved a recording to", (*recfile.Recorder)(r).Path())
	}
	panic(panicValue)
}
