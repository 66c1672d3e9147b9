package recfile

import (
	"context"
	"io"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// Recorder writes a game's own history to a file. Package save offers it to games.
type Recorder struct {
	world *core.World
	path  string
	// await returns the result of a client's work, and lets that client at the game's data meanwhile.
	// It is nil for a world that holds its own data.
	await func(done <-chan error) error
}

// NewRecorder turns on w's history for good, as if a read-only client had attached.
func NewRecorder(w *core.World, path string, await func(done <-chan error) error) *Recorder {
	w.LockState()
	defer w.Unlock()
	w.Attach(core.Game, false)
	return &Recorder{world: w, path: path, await: await}
}

// Path returns the file that [Recorder.Save] writes.
func (r *Recorder) Path() string { return r.path }

// Save replaces the file with a recording of the world's history so far.
func (r *Recorder) Save() error {
	if r.await == nil {
		return r.write()
	}
	done := make(chan error, 1)
	go func() { done <- r.write() }()
	return r.await(done)
}

func (r *Recorder) write() error {
	ctx := context.Background()
	var copied *Copy
	err := r.world.Do(ctx, func() (err error) {
		copied, err = TakeCopy(ctx, r.world)
		return err
	})
	if err != nil {
		return err
	}
	return textfile.Replace(r.path, func(out io.Writer) error { return copied.Encode(ctx, out) })
}
