package target

import (
	"context"
	"strings"

	"github.com/ecsctl/ecsctl/repl"
)

const scriptExtension = ".ecs"

// scriptKind is a script, which builds its world by running on an empty one.
var scriptKind = kind{
	forms:     []Form{{"level" + scriptExtension, "a script, which is run on an empty world"}},
	recognize: recognizeScript,
	open:      openScript,
	suggest:   func(name string) string { return withExtension(name, scriptExtension) },
}

func recognizeScript(_ context.Context, name string) match {
	return matchIf(strings.HasSuffix(strings.ToLower(name), scriptExtension), matchExtension)
}

func openScript(_ context.Context, path string) (*Target, error) {
	if err := checkFileTarget(path); err != nil {
		return nil, err
	}
	t := newLocal(path, newWorld())
	t.script = path
	return t, nil
}

// BuildOptions configures [Target.Build].
type BuildOptions struct {
	// Prepare, if not nil, is called with the shell before the script runs in it.
	Prepare func(*repl.Shell)
	// DryRun keeps the script from writing files.
	DryRun bool
	// Emit receives the script's results. If it is nil, they are dropped.
	Emit func(repl.Result)
}

// BuildRunsCommands reports whether [Target.Build] has any commands to run.
func (t *Target) BuildRunsCommands() bool { return t.script != "" }

// Build runs the target's script, if it has one. What the script sets up, such as variables and
// breakpoints, stays with the world for later connections.
func (t *Target) Build(ctx context.Context, options BuildOptions) error {
	if t.script == "" {
		return nil
	}
	// The loop's errors need no reporting, because the world sends them to the script's connection.
	stopLoop := startLoop(t.loop, loopOptions{})
	defer stopLoop()

	conn, err := t.source.dial(ctx, repl.Options{HandOver: true})
	if err != nil {
		return err
	}
	defer conn.Close()

	shell := &repl.Shell{Conn: conn, DryRun: options.DryRun, Unlisted: true}
	if options.Prepare != nil {
		options.Prepare(shell)
	}
	emit := options.Emit
	if emit == nil {
		emit = func(repl.Result) {}
	}
	return shell.RunFile(ctx, t.script, emit)
}
