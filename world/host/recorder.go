package host

import (
	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/recfile"
	"github.com/ecsctl/ecsctl/world/save"
)

// Record is [save.Record] for a game with its own ECS. The game has the history that it would have
// with a client attached. Use the recorder on the goroutine of the game's loop:
//
//	defer h.Record("crash.ecsrec").OnPanic()
func (h *Host) Record(path string) *save.Recorder {
	return (*save.Recorder)(recfile.NewRecorder((*core.World)(h.world), path, h.serveUntil))
}

// serveUntil lets clients in until done delivers a result.
func (h *Host) serveUntil(done <-chan error) error {
	// Waiting releases the game's lock, which a panic may have released already.
	if lock, ok := h.source.lock.(interface{ TryLock() bool }); ok && lock.TryLock() {
		defer h.source.lock.Unlock()
	}
	for {
		select {
		case err := <-done:
			return err
		default:
			h.wait()
			h.syncPoint.serve(true)
		}
	}
}
