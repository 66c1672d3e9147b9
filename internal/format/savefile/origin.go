package savefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// origin is the file that a world was loaded from. It implements [core.Origin].
type origin struct {
	world *core.World
	mu    sync.Mutex // serializes writes to file
	file  *textfile.File

	// These fields matter only for a file in ecsctl's own format.
	crlf        bool // whether lines end in CRLF
	hasComments bool

	// These fields matter only for a file in another format.
	options gamesave.Options
	game    *gameFile
	facts   []core.Fact
	notices []gamesave.Notice
}

func (o *origin) Is(path string) bool { return o.file.Is(path) }
func (o *origin) IsWorldFile() bool   { return o.game == nil }

func (o *origin) Facts() []core.Fact {
	facts := []core.Fact{{Name: "file", Text: o.file.Path}}
	if o.IsWorldFile() {
		return facts
	}
	return append(facts, o.facts...)
}

// Render returns the text that stores the current world in the format of the original file.
//
// worldFile writes the world in ecsctl's own format. If the original has that format too, Render
// returns worldFile with the original's line endings. Otherwise it ignores worldFile and edits the
// original text. Render fails if the file cannot hold the world, or would lose its comments.
func (o *origin) Render(ctx context.Context, worldFile textfile.Content) (text textfile.Content, warnings []string, err error) {
	switch {
	case !o.IsWorldFile():
		text, warnings, err = o.renderGameSave(ctx)
	case o.hasComments:
		err = errors.New("its comments would be lost")
	case o.crlf:
		text = func(out io.Writer) error { return worldFile(crlfWriter{out}) }
	default:
		text = worldFile
	}
	if err != nil && context.Cause(ctx) == nil {
		const advice = "-o FILE or save FILE writes the world to another file, in ecsctl's own format"
		err = fmt.Errorf("cannot write %s back: %w; %s", o.file.Path, err, advice)
	}
	return text, warnings, err
}

// crlfWriter turns each LF into CRLF.
type crlfWriter struct{ out io.Writer }

func (w crlfWriter) Write(p []byte) (int, error) {
	if _, err := w.out.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (o *origin) Write(text textfile.Content, force bool) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	err := o.file.Rewrite(text, force)
	if errors.Is(err, textfile.ErrChanged) {
		return fmt.Errorf("%w; save FILE or -o FILE keeps both, and save force or -w --force overwrites it", err)
	}
	return err
}
