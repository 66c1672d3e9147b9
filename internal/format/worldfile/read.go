package worldfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

var (
	errNotAWorld = errors.New(`this is not an ecsctl world: it has no "format":"` + formatName + `"`)
	sectionNames = []string{"format", "version", "ids", "clock", "components", "resources", "definitions", "systems", "entities"}
)

// reader holds the state of loading one file.
type reader struct {
	tx          *journal.Tx
	data        []byte
	sections    map[string]span          // the top-level members, by name
	defined     map[string]fileComponent // the components and resources read so far, by name
	fileSystems []System
	maxID       schema.Entity          // the highest id read so far
	dead        map[schema.Entity]bool // the entities that the file lists as dead
}

// span holds the offsets of a top-level member of the file.
type span struct {
	name  int64 // the end of the token before the member's name
	start int64 // the start of the value
	end   int64 // the end of the value
}

// fileComponent is a component as the file defines it, with the table that receives its values.
type fileComponent struct {
	*schema.Component
	table   *journal.Table
	convert journal.Conversion // converts to the game's Go type; nil if the game has none
}

// Read loads a world file into the world that tx edits, which must never have had an entity. A
// mistake in the file is reported as a [*textfile.PositionError].
func Read(tx *journal.Tx, data []byte) error {
	_, err := read(tx, data)
	return err
}

// read is like [Read], and also returns the reader so that [Stream] can continue with it.
func read(tx *journal.Tx, data []byte) (*reader, error) {
	if tx.Meta.NextID != 1 {
		return nil, errors.New("a file can be loaded only into a world that has had no entities")
	}
	r := &reader{
		tx:       tx,
		data:     data,
		sections: map[string]span{},
		defined:  map[string]fileComponent{},
		dead:     map[schema.Entity]bool{},
	}
	previousIDs := tx.IDs()
	if err := r.readSections(); err != nil {
		tx.SetIDs(previousIDs)
		return nil, err
	}
	tx.Meta.NextID = max(tx.Meta.NextID, r.maxID+1)

	// A system that the file does not list starts its timer now, rather than at tick 0.
	for _, sys := range tx.Meta.Systems {
		if !slices.ContainsFunc(r.fileSystems, func(s System) bool { return s.Name == sys.Name }) {
			tx.Meta.SetTimer(sys.Name, journal.Timer{Time: tx.Meta.Time, Tick: tx.Meta.Tick})
		}
	}
	return r, nil
}

// readSections reads each section after those that it depends on, whatever their order in the file.
func (r *reader) readSections() error {
	if err := r.findSections(); err != nil {
		return positionError(r.data, 0, err)
	}
	steps := []struct {
		section string
		read    func(*codec.Decoder) error
	}{
		{"version", r.readVersion},
		{"ids", r.readIDStyle},
		{"components", func(d *codec.Decoder) error { return r.readDefinitions(d, false) }},
		{"resources", func(d *codec.Decoder) error { return r.readDefinitions(d, true) }},
		{"definitions", r.readScriptDefinitions},
		{"systems", r.readSystems},
		{"clock", r.readClock},
		{"entities", func(d *codec.Decoder) error { return d.Each(func() error { return r.readEntity(d) }) }},
	}
	for _, step := range steps {
		at, ok := r.sections[step.section]
		if !ok {
			continue
		}
		if err := step.read(r.newDecoder(r.data[at.start:at.end])); err != nil {
			return positionError(r.data, at.start, err)
		}
	}
	return nil
}

func (r *reader) newDecoder(data []byte) *codec.Decoder {
	return &codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data)), IDs: r.tx.IDs()}
}

// findSections checks the syntax of the whole file, and records where each section lies.
func (r *reader) findSections() error {
	d := r.newDecoder(r.data)
	if kind := d.PeekKind(); kind != '{' {
		if len(bytes.TrimSpace(r.data)) == 0 {
			return errors.New("the file is empty")
		}
		return errNotAWorld
	}

	previousEnd := int64(1)
	err := d.Members(func(name string) error {
		raw, err := d.ReadValue()
		end := d.InputOffset()
		r.sections[name] = span{name: previousEnd, start: end - int64(len(raw)), end: end}
		previousEnd = end
		return err
	})
	if err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		closingBrace := previousEnd + int64(bytes.IndexByte(r.data[previousEnd:], '}'))
		return codec.At(closingBrace+1, errors.New("there is text after the end of the world"))
	}

	if at := r.sections["format"]; string(r.data[at.start:at.end]) != `"`+formatName+`"` {
		return errNotAWorld
	}
	for _, needed := range []string{"version", "entities"} {
		if _, ok := r.sections[needed]; !ok {
			return fmt.Errorf("%q is missing", needed)
		}
	}
	return nil
}

func (r *reader) readVersion(d *codec.Decoder) error {
	var n int
	switch err := unmarshal(d, &n); {
	case err != nil:
		return errors.New(`"version" must be a whole number, such as 1`)
	case n > version:
		return fmt.Errorf("the file has format version %d, and this ecsctl reads up to %d; use a newer one", n, version)
	case n < 1:
		return fmt.Errorf("there is no format version %d", n)
	}

	// Unknown sections are checked after the version, since a newer version may add sections.
	for _, name := range slices.Sorted(maps.Keys(r.sections)) {
		if !slices.Contains(sectionNames, name) {
			return codec.At(r.sections[name].name-r.sections["version"].start, names.Unknown("section", name, sectionNames))
		}
	}
	return nil
}

// unmarshal reads the next value into a Go value, and rejects unknown keys.
func unmarshal[T any](d *codec.Decoder, into *T) error {
	return json.UnmarshalDecode(d.Decoder, into, json.RejectUnknownMembers(true))
}

func (r *reader) readSystems(d *codec.Decoder) error {
	var offsets []int64
	err := d.Each(func() error {
		offsets = append(offsets, d.InputOffset())
		r.fileSystems = append(r.fileSystems, System{})
		return unmarshal(d, &r.fileSystems[len(r.fileSystems)-1])
	})
	if err != nil {
		return err
	}
	if i, err := ApplySystems(d.IDs, &r.tx.Meta, r.fileSystems); err != nil {
		return codec.At(offsets[i], err)
	}
	return nil
}

func (r *reader) readClock(d *codec.Decoder) error {
	var clock Clock
	if err := unmarshal(d, &clock); err != nil {
		return err
	}
	return clock.Apply(d.IDs, &r.tx.Meta)
}

// store sets the component c of entity e to v, which has the type that the file defines.
func (r *reader) store(c fileComponent, e schema.Entity, v any) (err error) {
	if c.convert != nil {
		if v, err = c.convert(e, v); err != nil {
			return err
		}
	}
	r.tx.Set(c.table, e, column.Whole, v)
	return nil
}
