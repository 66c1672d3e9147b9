// Package savefile loads a world from a file in any format that ecsctl reads, and remembers how to
// write that file back. It detects the format, and hands the work to package worldfile or to
// one of the formats of other programs' saves, which formats.go lists.
//
// Before another program's save is written back, its new text is loaded again and compared with the
// world, whatever its format.
package savefile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// Load reads a saved world into w, which must never have had an entity. It detects the format from
// the content.
func Load(w *core.World, in io.Reader) error {
	o := &origin{world: w}
	return o.load(in, "", worldfile.Stream)
}

// LoadFile is [Load] from a file. It returns what the user should be told about how the file was read.
func LoadFile(w *core.World, path string, options gamesave.Options) ([]gamesave.Notice, error) {
	o := &origin{world: w, options: options}
	if err := o.loadFile(path, worldfile.Stream); err != nil {
		return nil, err
	}
	if o.IsWorldFile() {
		return ignoredOptions(options, "a world file"), nil
	}
	return o.notices, nil
}

// Validate checks that a file can be loaded, and uses less memory than [LoadFile]. It loads the
// file's entities into w, but may discard their components.
func Validate(w *core.World, path string) error {
	o := &origin{world: w}
	return o.loadFile(path, worldfile.Validate)
}

// streamFunc is [worldfile.Stream] or [worldfile.Validate].
type streamFunc func(*journal.Tx, io.Reader) error

func (o *origin) loadFile(path string, stream streamFunc) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var placed *textfile.PositionError
	switch err := o.load(f, path, stream); {
	case errors.As(err, &placed):
		return fmt.Errorf("%s:%w", path, err)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// load first tries to stream the input as a world file, and otherwise reads it whole. If path is
// not empty, the file becomes the world's origin.
func (o *origin) load(in io.Reader, path string, stream streamFunc) error {
	source, err := textfile.NewSource(in)
	if err != nil {
		return err
	}
	ctx := context.Background()
	w := o.world
	o.file = source.File
	o.file.Path = path
	streamed := func(in *bufio.Reader) error {
		start, _ := in.Peek(len("{\r"))
		o.crlf = string(start) == "{\r"
		return w.Load(ctx, func(tx *journal.Tx) error { return stream(tx, in) })
	}
	return w.Do(ctx, func() error {
		// A database is not streamed into. Its tables are created in the same transaction as the
		// load, so it gets only one attempt.
		if w.State().Durable || source.Stream(streamed) != nil {
			if err := o.readWhole(ctx, source); err != nil {
				return err
			}
		}
		if path != "" {
			w.SetOrigin(o)
		}
		return nil
	})
}

// readWhole reads the source into memory, and loads it in whichever format it has.
func (o *origin) readWhole(ctx context.Context, source *textfile.Source) error {
	text, err := source.ReadAll()
	if err != nil {
		return err
	}
	if err := checkLookalikes(text); err != nil {
		return err
	}
	line, _, _ := bytes.Cut(text, []byte("\n"))
	o.crlf = bytes.HasSuffix(line, []byte("\r"))
	if standard, comments := jsondoc.Standardize(text); isWorldFile(standard) {
		o.hasComments = comments != nil
		return o.world.Load(ctx, func(tx *journal.Tx) error { return worldfile.Read(tx, standard) })
	}
	game := &gameFile{path: o.file.Path, text: text, options: o.options}
	return o.world.Load(ctx, func(tx *journal.Tx) (err error) {
		if game.save, o.notices, err = loadGameSave(tx, game.input(text)); err != nil {
			return err
		}
		if keeper, ok := game.save.(gamesave.RuleKeeper); ok {
			o.world.SetRules(keeper.Rules())
		}
		o.game = game
		o.facts = game.save.Facts()
		return nil
	})
}

// isWorldFile reports whether text has the top-level member "format":"ecsctl-world". The text may
// be damaged after that member.
func isWorldFile(text []byte) bool {
	const name = "ecsctl-world"
	if !bytes.Contains(text, []byte(name)) {
		return false
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for d.PeekKind() == '"' {
		key, err := d.ReadToken()
		if err != nil {
			return false
		}
		if key.String() == "format" {
			value, err := d.ReadToken()
			return err == nil && value.String() == name
		}
		if d.SkipValue() != nil {
			return false
		}
	}
	return false
}
