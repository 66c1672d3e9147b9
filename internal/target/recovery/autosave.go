package recovery

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/statedir"
)

const (
	// minInterval is the shortest time between two checks for unsaved edits.
	minInterval = 250 * time.Millisecond
	// restFactor is the time between two writes, as a multiple of the time that one takes.
	restFactor = 10
	// costPerByte estimates the time of the first write from the size of the original.
	costPerByte = 20 * time.Nanosecond
)

// Autosaver keeps a recovery file up to date for as long as a world differs from its file.
type Autosaver struct {
	world    *core.World
	origin   core.Origin
	original string
	dir      string
	session  string
	unlock   func()

	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex // guards the fields below
	baseline string
	// stored is the version of the world that the original or the recovery file holds.
	stored uint64
	// path is the recovery file, or "" if there are no unsaved edits.
	path string
}

// Start autosaves a world that has just been loaded from the file at original.
func Start(w *core.World, original string) (*Autosaver, error) {
	a, err := newAutosaver(w, original, rand.Text())
	if err != nil {
		return nil, err
	}
	a.baseline = hashContent(original)
	a.start()
	return a, nil
}

// Resume is like [Start], for a world that has just been loaded from a recovery file. From now on,
// the world's own file is the original. The caller must have checked [File.CanReplaceOriginal].
func Resume(w *core.World, from File) (*Autosaver, error) {
	file, err := textfile.Describe(from.original)
	if err != nil {
		return nil, err
	}
	a, err := newAutosaver(w, from.original, from.session)
	if err != nil {
		return nil, err
	}
	a.origin = redirectedOrigin{Origin: a.origin, file: file}
	a.baseline = from.baseline
	a.path = from.Path
	a.start()
	return a, nil
}

func newAutosaver(w *core.World, original, session string) (*Autosaver, error) {
	dir, err := statedir.Path("recovery")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	unlock, ok := lockSession(dir, session)
	if !ok {
		return nil, errors.New("another ecsctl has restored these edits")
	}

	w.LockState()
	defer w.Unlock()
	return &Autosaver{
		world:    w,
		origin:   w.Origin(),
		original: original,
		dir:      dir,
		session:  session,
		unlock:   unlock,
		stored:   w.State().Version,
	}, nil
}

func (a *Autosaver) start() {
	a.world.LockState()
	a.world.SetOrigin(&trackedOrigin{Origin: a.origin, autosaver: a})
	a.world.Unlock()

	ctx, stop := context.WithCancel(context.Background())
	a.stop = stop
	a.running.Go(func() { a.run(ctx) })
}

// run writes the recovery file after each change, until ctx ends. A write locks the world, so a
// large world is written less often.
func (a *Autosaver) run(ctx context.Context) {
	var cost time.Duration
	if info, err := os.Stat(a.original); err == nil {
		cost = time.Duration(info.Size()) * costPerByte
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(minInterval, restFactor*cost)):
		}
		start := time.Now()
		// A failed write is tried again, and Keep reports the failure if it lasts.
		if changed, _ := a.flush(ctx); changed {
			cost = time.Since(start)
		}
	}
}

func (a *Autosaver) version() uint64 {
	a.world.LockState()
	defer a.world.Unlock()
	return a.world.State().Version
}

// flush writes the recovery file if the world has changed since it was last stored.
func (a *Autosaver) flush(ctx context.Context) (changed bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	version := a.version()
	if version == a.stored {
		return false, nil
	}

	worldFile := func(out io.Writer) error {
		return a.world.Do(ctx, func() error { return worldfile.Save(ctx, a.world, out) })
	}
	suffix := a.baseline + filepath.Ext(strings.TrimSuffix(strings.ToLower(a.original), ".gz"))
	text, _, err := a.origin.Render(ctx, worldFile)
	if err != nil {
		suffix = noBaseline + ".json"
		text = worldFile
	}
	path := filepath.Join(a.dir, hashPath(a.original)+"-"+a.session+"-"+suffix)
	if err := textfile.Replace(path, text); err != nil {
		return true, err
	}
	a.setPath(path)
	a.stored = version
	return true, nil
}

// setPath deletes the previous recovery file, if it had another name. The caller holds a.mu.
func (a *Autosaver) setPath(path string) {
	if a.path != "" && a.path != path {
		_ = os.Remove(a.path) // If this fails, the next session offers the file and can discard it.
	}
	a.path = path
}

// markSaved records that the original now holds the given version of the world.
func (a *Autosaver) markSaved(version uint64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.baseline = hashContent(a.original)
	a.stored = version
	a.setPath("")
}

// Keep ends a session that was cut short. It brings the recovery file up to date and returns its
// path, which is "" if there are no unsaved edits.
func (a *Autosaver) Keep() (path string, err error) {
	a.stop()
	a.running.Wait()
	defer a.unlock()
	_, err = a.flush(context.Background())

	a.mu.Lock()
	defer a.mu.Unlock()
	return a.path, err
}

// Discard ends a session that the user has left on purpose, and deletes the recovery file.
func (a *Autosaver) Discard() {
	a.stop()
	a.running.Wait()
	defer a.unlock()

	a.mu.Lock()
	defer a.mu.Unlock()
	a.setPath("")
}
