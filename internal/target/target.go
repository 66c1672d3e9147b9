package target

import (
	"context"
	"io"
	"slices"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

// Target is an opened TARGET. It is either a local world, which this process holds and which
// starts paused, or a game in another process, which is not contacted until it is used.
// A Target is for one goroutine.
type Target struct {
	// Name is the name that the target was opened by, with any password hidden.
	Name string
	Capabilities
	// Notes says what was guessed in reading a game's save, and what may be wrong with the guess.
	Notes []repl.Note

	source source
	// world is the local world, and loop makes time pass in it. Both are nil for a game.
	world *world.World
	loop  gameLoop
	// script is the path of the script that Build runs, or "".
	script string
	// cleanups is what Close calls, last first.
	cleanups []func()
}

// Capabilities says what a target can do, and what becomes of the changes made to it.
type Capabilities struct {
	// SavePath is the file that a plain `save` writes back to, or "" if there is none.
	SavePath string
	// Shared is true if others see changes as soon as they are made, as with a game or a database.
	// Dry runs and diffs work on a copy of a shared world.
	Shared bool
	// AutoSaves is true if each change is stored durably as it is made, so there is nothing to save.
	AutoSaves bool
	// KeepsBreakpoints is true if breakpoints can stay in force after ecsctl has exited.
	KeepsBreakpoints bool
	// Servable is true if [Target.Serve] can offer the world to other clients.
	Servable bool
}

// A source is the part of an opened target that differs between kinds.
type source interface {
	// dial opens a connection for commands. Closing the connection releases all that dial acquired.
	dial(ctx context.Context, options repl.Options) (repl.Conn, error)
	// follow starts a feed of changes. If start is not nil, follow first writes to it the world
	// that the changes begin from. Closing the feed releases all that follow acquired.
	follow(ctx context.Context, start io.Writer) (Feed, error)
}

// A restartableSource is a source whose game may come back under another address after a restart.
type restartableSource interface {
	// redialer returns a name for the game that survives a restart, and a function that
	// reconnects to the game or to its successor.
	redialer(ctx context.Context, options repl.Options) (stableName string, redial RedialFunc)
}

// RedialFunc opens a new connection to a game after the last one was lost.
type RedialFunc func(context.Context) (repl.Conn, error)

// Feed is a stream of a world's changes, one JSON object at a time.
type Feed interface {
	// Next waits for the next change. It returns io.EOF when the world has ended.
	Next(ctx context.Context) ([]byte, error)
	Close() error
}

// newGame returns the Target for a game that runs in another process.
func newGame(name string, s source) *Target {
	return &Target{
		Name:         name,
		Capabilities: Capabilities{Shared: true},
		source:       s,
	}
}

// Connect opens a connection for a batch of commands. The connection lasts until the target is
// closed. From now on, a local world ticks whenever it is not paused.
func (t *Target) Connect(ctx context.Context, options repl.Options) (repl.Conn, error) {
	return t.connect(ctx, options, loopOptions{})
}

// Attachment is an interactive connection to a target.
type Attachment struct {
	Conn repl.Conn
	// Name is what to call the target on the screen. It is "" for an empty world.
	Name string
	// Redial is nil if the connection cannot be lost.
	Redial RedialFunc
}

// Attach is like [Target.Connect], but for an interactive session: a local world also runs the
// systems that go on during a pause, and a lost connection to a game can be redialled.
func (t *Target) Attach(ctx context.Context, options repl.Options) (Attachment, error) {
	attachment := Attachment{Name: t.Name}
	if restartable, ok := t.source.(restartableSource); ok {
		attachment.Name, attachment.Redial = restartable.redialer(ctx, options)
	} else if !t.isLocal() {
		attachment.Redial = func(ctx context.Context) (repl.Conn, error) {
			return t.source.dial(ctx, options)
		}
	}

	var err error
	attachment.Conn, err = t.connect(ctx, options, loopOptions{runWhilePaused: true})
	return attachment, err
}

// connect dials the source, and starts the loop of a local world. The loop's errors are not
// reported here, because the world sends them to its connected client.
func (t *Target) connect(ctx context.Context, options repl.Options, loop loopOptions) (repl.Conn, error) {
	conn, err := t.source.dial(ctx, options)
	if err != nil {
		return nil, err
	}
	// If closing fails, the game releases the session by itself when its lease lapses.
	t.onClose(func() { _ = conn.Close() })

	// The ticks of a world that saves itself are writes, which a read-only client must not cause.
	mustNotTick := t.AutoSaves && options.ReadOnly
	if t.isLocal() && !mustNotTick {
		t.onClose(startLoop(t.loop, loop))
	}
	return conn, nil
}

// Follow starts a feed of changes, which lasts until the target is closed. If start is not nil,
// Follow first writes to it the world that the changes begin from. A local world is set running,
// and the errors of its ticks go to report.
func (t *Target) Follow(ctx context.Context, start io.Writer, report func(error)) (Feed, error) {
	changes, err := t.source.follow(ctx, start)
	if err != nil {
		return nil, err
	}
	t.onClose(func() { _ = changes.Close() })

	if t.isLocal() {
		repl.EnableScripts(t.world, repl.ScriptOptions{})
		t.world.Resume()
		t.onClose(startLoop(t.loop, loopOptions{runWhilePaused: true, report: report}))
	}
	return changes, nil
}

// Close stops and releases everything that the target has started. It may be called again.
func (t *Target) Close() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
	t.cleanups = nil
}

func (t *Target) onClose(cleanup func()) {
	t.cleanups = append(t.cleanups, cleanup)
}
