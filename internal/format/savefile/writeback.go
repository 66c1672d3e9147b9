package savefile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// gameFile is a save in another program's format. Each write edits its text as it was first read.
// The world's lock guards it.
type gameFile struct {
	path    string
	text    []byte
	options gamesave.Options
	// save is the index of text, or nil if that has been released. It is several times the size of the
	// text, so a large file gives it up while the check of a write builds another.
	save gamesave.Save
}

// largeFile is the size of text above which a write releases the index.
const largeFile = 4 << 20

// input returns text, to be read in the same way as the file was.
func (g *gameFile) input(text []byte) *gamesave.Input {
	return &gamesave.Input{Path: g.path, Text: text, Options: g.options}
}

// savedWorld returns the world that tx sees together with the file's index. It builds the index again
// if that has been released.
func (g *gameFile) savedWorld(tx *journal.Tx) (savedWorld, error) {
	if g.save != nil {
		return savedWorld{tx, g.save}, nil
	}
	err := inScratchWorld(tx.Context(), g.input(g.text), func(scratch savedWorld) error {
		g.save = scratch.save
		if ids, ok := scratch.tx.IDs().(*backend.RankedIDs); ok {
			ids.CopyUnknown(tx.IDs().(*backend.RankedIDs))
		}
		return nil
	})
	return savedWorld{tx, g.save}, err
}

// A draft is the new text of a save, before it has been checked.
type draft struct {
	text     []byte
	warnings []string
	entities []string // as in [gamesave.Output]
	want     fingerprint
}

// draft returns the file's text, edited to hold the world that tx sees.
func (g *gameFile) draft(tx *journal.Tx) (*draft, error) {
	if len(tx.Meta.Systems) > 0 {
		return nil, fmt.Errorf("it has no place for systems, so drop system %s first", names.Quote(tx.Meta.Systems[0].Name))
	}
	if prefabs := tx.Meta.Definitions.Names(journal.Prefab); prefabs != nil {
		return nil, fmt.Errorf("it has no place for prefabs, so drop prefab %s first", names.Quote(prefabs[0]))
	}
	world, err := g.savedWorld(tx)
	if err != nil {
		return nil, err
	}
	output, err := world.save.Write(tx)
	if err != nil {
		return nil, err
	}
	for _, def := range tx.Meta.Definitions.All() {
		output.Warnings = append(output.Warnings, fmt.Sprintf("the file has no place for %s, which is left out", def))
	}
	text, err := bytesOf(output.Text)
	return &draft{text: text, warnings: output.Warnings, entities: output.Entities, want: world.fingerprint()}, err
}

// check returns an error unless the draft loads as the world that tx sees. If it does so only with
// --entities, it passes with a warning.
func (g *gameFile) check(tx *journal.Tx, d *draft) error {
	if len(g.text) > largeFile {
		g.save = nil
		debug.FreeOSMemory()
	}
	compare := func(got savedWorld) error {
		if d.want.matches(got) {
			return nil
		}
		want, err := g.savedWorld(tx)
		if err != nil {
			return err
		}
		return explainDifference(want, got)
	}
	in := g.input(d.text)
	err := inScratchWorld(tx.Context(), in, compare)
	if err == nil || d.entities == nil {
		return err
	}

	in.Entities = d.entities
	if inScratchWorld(tx.Context(), in, compare) != nil {
		return err
	}
	d.warnings = append(d.warnings, "the file no longer shows where its entities are; from now on, open it with "+in.Flags())
	return nil
}

// renderGameSave returns the original text of a game's save, edited to hold the current world. It
// fails unless that text loads as the same world.
func (o *origin) renderGameSave(ctx context.Context) (textfile.Content, []string, error) {
	var d *draft
	err := o.world.Do(ctx, func() error {
		return o.world.View(ctx, func(tx *journal.Tx) (err error) {
			if d, err = o.game.draft(tx); err != nil {
				return err
			}
			return o.game.check(tx, d)
		})
	})
	if err != nil {
		return nil, nil, err
	}
	content := func(out io.Writer) error {
		_, err := out.Write(d.text)
		return err
	}
	return content, d.warnings, nil
}

// bytesOf returns content as a slice. It measures the content first, so that a large text is
// allocated only once.
func bytesOf(content textfile.Content) ([]byte, error) {
	var size byteCounter
	if err := content(&size); err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size))
	err := content(buffer)
	return buffer.Bytes(), err
}

// byteCounter is a writer that only counts.
type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}
