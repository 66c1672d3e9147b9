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
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

var (
	errNotAWorld = errors.New(`this is not an ecsctl world: it has no "format":"` + formatName + `"`)
	sectionNames = []string{"format", "version", "ids", "clock", "components", "resources", "systems", "entities"}
)

// reader loads one file.
type reader struct {
	tx          *journal.Tx
	data        []byte
	sections    map[string]span
	defined     map[string]fileComponent
	fileSystems []System
	maxID       schema.Entity
	dead        map[schema.Entity]bool
}

// span is where a top-level member lies: its name, and its value from start to end.
type span struct{ name, start, end int64 }

// fileComponent is a component as the file defines it, and where its values go.
type fileComponent struct {
	*schema.Component
	table   *journal.Table
	convert journal.Conversion // nil unless the game has registered it
}

// Read loads a file into the world that tx edits, which must never have had an
// entity. A fault in the file is a [*PositionError].
func Read(tx *journal.Tx, data []byte) error {
	_, err := read(tx, data)
	return err
}

func read(tx *journal.Tx, data []byte) (r *reader, err error) {
	if tx.Meta.NextID != 1 {
		return nil, errors.New("a file can be loaded only into a world that has had no entities")
	}
	r = &reader{tx: tx, data: data, sections: map[string]span{}, defined: map[string]fileComponent{}, dead: map[schema.Entity]bool{}}
	defer func(ids backend.IDs) {
		if err != nil {
			tx.SetIDs(ids)
		}
	}(tx.IDs())
	if err := r.findSections(); err != nil {
		return nil, positionError(data, 0, err)
	}
	for _, step := range []struct {
		section string
		read    func(*codec.Decoder) error
	}{
		{"version", r.readVersion},
		{"ids", r.readIDStyle},
		{"components", func(d *codec.Decoder) error { return r.readDefinitions(d, false) }},
		{"resources", func(d *codec.Decoder) error { return r.readDefinitions(d, true) }},
		{"systems", r.readSystems},
		{"clock", r.readClock},
		{"entities", func(d *codec.Decoder) error { return d.Each(func() error { return r.readEntity(d) }) }},
	} {
		if at, ok := r.sections[step.section]; ok {
			if err := step.read(r.newDecoder(data[at.start:at.end])); err != nil {
				return nil, positionError(data, at.start, err)
			}
		}
	}
	tx.Meta.NextID = max(tx.Meta.NextID, r.maxID+1)
	// A system that is newer than the file has not been waiting since tick 0.
	for _, sys := range tx.Meta.Systems {
		if !slices.ContainsFunc(r.fileSystems, func(s System) bool { return s.Name == sys.Name }) {
			tx.Meta.SetTimer(sys.Name, journal.Timer{Time: tx.Meta.Time, Tick: tx.Meta.Tick})
		}
	}
	return r, nil
}

func (r *reader) newDecoder(data []byte) *codec.Decoder {
	return &codec.Decoder{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data)), IDs: r.tx.IDs()}
}

// findSections checks the syntax and finds the sections, which may come in any order.
func (r *reader) findSections() error {
	d := r.newDecoder(r.data)
	if kind := d.PeekKind(); kind != '{' {
		if len(bytes.TrimSpace(r.data)) == 0 {
			return errors.New("the file is empty")
		}
		return errNotAWorld
	}
	before := int64(1)
	err := d.Members(func(name string) error {
		raw, err := d.ReadValue()
		r.sections[name] = span{before, d.InputOffset() - int64(len(raw)), d.InputOffset()}
		before = d.InputOffset()
		return err
	})
	if err != nil {
		return err
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return codec.At(before+int64(bytes.IndexByte(r.data[before:], '}'))+1, errors.New("there is text after the end of the world"))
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
	// Only now is an unknown section a fault, and not a sign of a newer version.
	for _, name := range slices.Sorted(maps.Keys(r.sections)) {
		if !slices.Contains(sectionNames, name) {
			return codec.At(r.sections[name].name-r.sections["version"].start, names.Unknown("section", name, sectionNames))
		}
	}
	return nil
}

func unmarshal[T any](d *codec.Decoder, into *T) error {
	return json.UnmarshalDecode(d.Decoder, into, json.RejectUnknownMembers(true))
}

func (r *reader) readSystems(d *codec.Decoder) error {
	var offsets []int64
	err := d.Each(func() error {
		offsets, r.fileSystems = append(offsets, d.InputOffset()), append(r.fileSystems, System{})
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

// deferredValue is a value that cannot be read until its type is known.
type deferredValue struct {
	raw   jsontext.Value
	start int64
}

func (v *deferredValue) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	raw, err := d.ReadValue()
	v.raw, v.start = raw.Clone(), d.InputOffset()-int64(len(raw))
	return err
}

func (r *reader) readDefinitions(d *codec.Decoder, resource bool) error {
	return d.Each(func() error {
		var def struct {
			Definition
			Value deferredValue `json:"value"`
		}
		if err := unmarshal(d, &def); err != nil {
			return err
		}
		c, err := def.Import(d.IDs, resource)
		if err != nil {
			return err
		}
		if _, twice := r.defined[c.Name]; twice {
			return fmt.Errorf("%s is defined twice", names.Quote(c.Name))
		}
		s, err := r.define(c)
		r.defined[c.Name] = s
		switch {
		case err != nil || def.Value.raw == nil:
			return err
		case !resource:
			return errors.New("only a resource has a value")
		}
		v, err := r.newDecoder(def.Value.raw).Read(c.Type)
		if wrong, ok := errors.AsType[*codec.Error](err); ok {
			wrong.Offset += def.Value.start
		}
		if err != nil {
			return schema.At(names.Quote(c.Name), err)
		}
		return r.store(s, 0, v)
	})
}

func (r *reader) define(c *schema.Component) (s fileComponent, err error) {
	s.Component = c
	s.table = r.tx.Table(c.Name)
	if s.table != nil && s.table.Go != nil {
		s.convert, err = r.tx.ConversionTo(c, s.table.Layout)
		return s, err
	}
	if s.table != nil {
		if err := r.tx.Drop(s.table); err != nil {
			return s, err
		}
	}
	err = r.tx.Define(column.NewLayout(c))
	s.table = r.tx.Table(c.Name)
	return s, err
}

func (r *reader) store(s fileComponent, e schema.Entity, v any) (err error) {
	if s.convert != nil {
		if v, err = s.convert(e, v); err != nil {
			return err
		}
	}
	r.tx.Set(s.table, e, column.Whole, v)
	return nil
}

type componentValue struct {
	fileComponent
	value any
}

func (r *reader) readEntity(d *codec.Decoder) error {
	var (
		id, name string
		dead     bool
		parts    []componentValue
	)
	err := d.Members(func(key string) error {
		switch key {
		case "id":
			return unmarshal(d, &id)
		case "name":
			return unmarshal(d, &name)
		case "dead":
			return unmarshal(d, &dead)
		case "components":
			return d.Members(func(component string) error {
				p, err := r.readComponent(d, component)
				parts = append(parts, p)
				return err
			})
		}
		return names.Unknown("key", key, []string{"id", "name", "dead", "components"})
	})
	if err != nil {
		return err
	}
	e, ok := d.IDs.Parse(id)
	switch {
	case ok && dead && e&backend.Rewound != 0 && len(parts) == 0 && r.tx.Named(name) == 0:
		return r.tx.SetName(e, name) // its id has passed to another
	case !ok || (e|(e+1))&backend.Rewound != 0: // there must be a next id too
		return fmt.Errorf(`an entity needs an id such as "@1", not %q`, id)
	case r.tx.Alive(e) || r.dead[e]:
		return fmt.Errorf("the id %s is used twice", id)
	case name != "" && r.tx.Named(name) != 0:
		return fmt.Errorf("the name %s is used twice", names.Quote(name))
	case dead && len(parts) > 0:
		return errors.New("a dead entity has no components")
	case dead:
		r.dead[e] = true
	default:
		r.tx.Revive(e)
	}
	r.maxID = max(r.maxID, e)
	for _, p := range parts {
		if err := r.store(p.fileComponent, e, p.value); err != nil {
			return err
		}
	}
	return r.tx.SetName(e, name)
}

func (r *reader) readComponent(d *codec.Decoder, name string) (componentValue, error) {
	s, ok := r.defined[name]
	if !ok || s.Resource {
		return componentValue{}, names.Unknown("component", name, slices.DeleteFunc(r.tx.TableNames(), func(n string) bool { return n == name }))
	}
	v, err := d.Read(s.Type)
	if err != nil {
		return componentValue{}, schema.At(names.Quote(name), err)
	}
	return componentValue{s, v}, nil
}
