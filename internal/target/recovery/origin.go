package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// trackedOrigin tells an autosaver when the user has saved the world to its own file.
type trackedOrigin struct {
	core.Origin
	autosaver *Autosaver
	// rendered is the world's version at the start of the latest save.
	rendered atomic.Uint64
}

func (o *trackedOrigin) Render(ctx context.Context, worldFile textfile.Content) (textfile.Content, []string, error) {
	o.rendered.Store(o.autosaver.version())
	return o.Origin.Render(ctx, worldFile)
}

func (o *trackedOrigin) Write(text textfile.Content, force bool) error {
	if err := o.Origin.Write(text, force); err != nil {
		return err
	}
	o.autosaver.markSaved(o.rendered.Load())
	return nil
}

// redirectedOrigin belongs to a world that was loaded from a recovery file. It renders the world as
// the recovery file's own origin does, but writes the text to the original.
type redirectedOrigin struct {
	core.Origin
	file *textfile.File
}

func (o redirectedOrigin) Is(path string) bool { return o.file.Is(path) }

func (o redirectedOrigin) Facts() []core.Fact {
	others := slices.DeleteFunc(o.Origin.Facts(), func(fact core.Fact) bool { return fact.Name == "file" })
	return append([]core.Fact{{Name: "file", Text: o.file.Path}}, others...)
}

func (o redirectedOrigin) Write(text textfile.Content, force bool) error {
	err := o.file.Rewrite(text, force)
	if errors.Is(err, textfile.ErrChanged) {
		return fmt.Errorf("%w; save FILE keeps both, and save force overwrites it", err)
	}
	return err
}
