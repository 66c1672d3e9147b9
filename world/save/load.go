package save

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/control"
	"github.com/ecsctl/ecsctl/internal/journal"
	"github.com/ecsctl/ecsctl/internal/textfile"
	"github.com/ecsctl/ecsctl/world"
	"github.com/ecsctl/ecsctl/world/internal/format"
	"github.com/ecsctl/ecsctl/world/save/internal/ark"
	"github.com/ecsctl/ecsctl/world/save/internal/jsondoc"
	"github.com/ecsctl/ecsctl/world/save/internal/plain"
)

// Load reads a saved world into w, which must not have had any entity yet. It
// tells the format from the content.
//
// Components that w has registered take their data from the file if nothing
// would be lost, and its Go systems take their toggles and clocks. On an error,
// which names the line and column, w is unchanged.
func Load(w *world.World, in io.Reader) error {
	var data bytes.Buffer
	if _, err := data.ReadFrom(in); err != nil {
		return err
	}
	text, err := textfile.Decode(data.Bytes())
	if err != nil {
		return err
	}
	return load(w, text, nil)
}

// LoadFile is [Load] from a file.
func LoadFile(w *world.World, path string) error {
	file, text, err := textfile.Open(path)
	if err != nil {
		return err
	}
	var placed *format.PositionError
	switch err := load(w, text, file); {
	case errors.As(err, &placed):
		return fmt.Errorf("%s:%w", path, err)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func load(w *world.World, text []byte, file *textfile.File) error {
	ctx, c := context.Background(), control.Of(w)
	o := &origin{world: c, file: file}
	edit := func(read func(*journal.Tx) error) error {
		_, err := c.Edit(ctx, journal.Author{Cause: journal.ByGame}, read)
		return err
	}
	return control.Do(ctx, c, func() error {
		if err := o.read(text, edit); err != nil {
			return err
		}
		c.History().Clear() // time starts at the file's clock
		if file != nil {
			c.SetOrigin(o)
		}
		return nil
	})
}

// read tries the text as it is first, which spares a clean file of ours a pass.
func (o *origin) read(text []byte, edit func(func(*journal.Tx) error) error) error {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	o.crlf = bytes.HasSuffix(line, []byte("\r"))
	if isOurs(text) && edit(func(tx *journal.Tx) error { return format.Read(tx, text) }) == nil {
		return nil
	}
	if blanked, comments := jsondoc.Blank(text); isOurs(blanked) {
		o.commented = comments != nil
		return edit(func(tx *journal.Tx) error { return format.Read(tx, blanked) })
	}
	var err error
	if o.doc, err = jsondoc.Parse(text); err != nil {
		return err
	}
	return edit(o.readForeign)
}

// isOurs reports whether text has our "format", as far as it can be read.
func isOurs(text []byte) bool {
	const name = "ecsctl-world"
	if !bytes.Contains(text, []byte(name)) {
		return false
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for d.PeekKind() == '"' {
		if key, err := d.ReadToken(); err == nil && key.String() == "format" {
			value, err := d.ReadToken()
			return err == nil && value.String() == name
		} else if err != nil || d.SkipValue() != nil {
			break
		}
	}
	return false
}

func (o *origin) readForeign(tx *journal.Tx) (err error) {
	root := &o.doc.Top.Kids[0]
	if root.Member("components").Is(jsondoc.Array) && root.Member("clock").Member("nextId") != nil && root.Member("systems") != nil {
		return o.doc.Errorf(root, `this looks like an ecsctl world, but lacks "format":"ecsctl-world"`)
	}
	if tx.Meta.NextID != 1 || len(tx.Tables()) > 0 {
		return o.doc.Errorf(root, "this is not an ecsctl world, and other formats load only into an empty one")
	}
	ids := tx.IDs()
	if ark.Is(o.doc) {
		o.foreign, err = ark.Load(tx, o.doc)
	} else {
		o.foreign, err = plain.Load(tx, o.doc)
	}
	if err != nil {
		tx.Restyle(ids)
	}
	return err
}
