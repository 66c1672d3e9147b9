package target

import (
	"context"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/repl"
)

// FileOptions says how to open a target that is a file.
type FileOptions struct {
	// Save is what the user has said about the layout of a game's save.
	Save gamesave.Options
	// Print, if not nil, receives each of the target's Notes as soon as the file is open.
	Print func(repl.Result)
}

type fileOptionsKey struct{}

// WithFileOptions returns a context in which every file is opened with the given options. They belong
// to a whole invocation, which may open files at any depth: both sides of a diff, or a recovery file.
func WithFileOptions(ctx context.Context, options FileOptions) context.Context {
	return context.WithValue(ctx, fileOptionsKey{}, options)
}

func fileOptionsFrom(ctx context.Context) FileOptions {
	options, _ := ctx.Value(fileOptionsKey{}).(FileOptions)
	return options
}
