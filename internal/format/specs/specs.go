// Package specs reads the saves that the Rust ECS specs makes with its module saveload, and writes
// changes back into them. Package savefile uses it through [Format].
//
// A save is a sequence of JSON arrays with nothing between them. Each array has a row for every
// entity, as in {"marker":[7],"components":[{"hp":9}]}. The marker is the entity's id. Each item of
// "components" is a value of one type, or null if the entity has none. The save does not name the
// types, so they are called c1, c2 and so on, in the order in which the game wrote them.
package specs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

type node = jsondoc.Node

// Format is the format of specs's SerializeComponents with simple markers.
var Format = gamesave.Format{Name: "a specs save", Recognize: recognize, Load: load}

// File is a save as it was opened. It does not change after it is loaded.
type File struct {
	infer.Source
	ids      *backend.RankedIDs
	entities int
	arrays   []*array
}

// array is one of the top-level arrays.
type array struct {
	node
	components []*component // one for each item of a row's "components"
}

// component is one of the game's types.
type component struct {
	name  string
	shape *infer.Shape // nil if no entity has the component
}

func recognize(in *gamesave.Input) bool {
	row := in.Root().First()
	return in.Root().Is(jsondoc.Array) && row.Len() == 2 &&
		row.Member("marker").Is(jsondoc.Array) && row.Member("components").Is(jsondoc.Array)
}

// markerOf returns the id of a row.
func markerOf(row node) (uint64, error) {
	marker := row.Member("marker")
	if marker.Len() == 1 {
		if id, err := strconv.ParseUint(string(marker.First().Raw()), 10, 63); err == nil {
			return id, nil
		}
	}
	return 0, row.Errorf(`a row of a specs save needs a "marker" such as [7]`)
}

// load reads a save into an empty world.
func load(tx *journal.Tx, in *gamesave.Input) (gamesave.Save, error) {
	doc, err := in.JSON()
	if err != nil {
		return nil, err
	}
	f := &File{Source: infer.Source{Doc: doc}}
	markers := map[uint64]bool{}
	for n := range doc.Top.All {
		if err := checkArray(n, markers); err != nil {
			return nil, err
		}
	}
	ids := slices.Collect(maps.Keys(markers))
	f.entities = len(ids)
	f.ids = backend.NewRankedIDs(backend.Numbers, ids, slices.Max(ids)+1)
	infer.UseIDs(tx, f.ids)
	for e := schema.Entity(1); e < f.ids.Next(); e++ {
		tx.Revive(e)
	}
	for n := range doc.Top.All {
		if err := f.loadArray(tx, n); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// checkArray checks the rows of an array, and adds their ids to markers.
func checkArray(n node, markers map[uint64]bool) error {
	if !n.Is(jsondoc.Array) || !n.First().Exists() {
		return n.Errorf("each value of a specs save must be an array with a row for each entity")
	}
	width := n.First().Member("components").Len()
	seen := map[uint64]bool{}
	for row := range n.All {
		id, err := markerOf(row)
		values := row.Member("components")
		switch {
		case err != nil:
			return err
		case seen[id]:
			return row.Errorf("the marker %d is used twice in one array", id)
		case !values.Is(jsondoc.Array) || values.Len() != width:
			return row.Errorf(`"components" must be an array of %s, as in the first row`, names.Count(width, "value"))
		}
		seen[id] = true
		markers[id] = true
	}
	return nil
}

// loadArray defines the components of an array, and gives them to the entities.
func (f *File) loadArray(tx *journal.Tx, n node) error {
	a := &array{node: n}
	f.arrays = append(f.arrays, a)
	for i := range n.First().Member("components").Len() {
		var entities []schema.Entity
		var values []jsondoc.Ref
		for row := range n.All {
			if value := row.Member("components").Children()[i]; !value.Is(jsondoc.Null) {
				entities = append(entities, f.entityOf(row))
				values = append(values, value.Ref())
			}
		}

		c := &component{name: "c" + strconv.Itoa(len(tx.Tables())+1)}
		a.components = append(a.components, c)
		definition := infer.TagComponent(c.name)
		if values != nil {
			c.shape = f.Infer(values, nil)
			definition.Type = c.shape.Type
		}
		t, err := infer.Define(tx, definition, n)
		if err != nil {
			return err
		}
		for j, e := range entities {
			tx.Set(t, e, column.Whole, f.Value(c.shape, f.At(values[j])))
		}
	}
	return nil
}

// entityOf returns the entity of a row that checkArray has accepted.
func (f *File) entityOf(row node) schema.Entity {
	id, _ := markerOf(row)
	return f.ids.Handle(id)
}

// Facts implements [gamesave.Save].
func (f *File) Facts() []core.Fact {
	return []core.Fact{
		{Name: "format", Text: "specs save"},
		{Name: "ids", Text: "markers from the file"},
	}
}

// Notices implements [gamesave.Save].
func (f *File) Notices() []gamesave.Notice {
	const format = "read %s from a specs save, which does not name its components; they are c1, c2 and so on"
	return []gamesave.Notice{{Text: fmt.Sprintf(format, names.Count(f.entities, "entity"))}}
}

// Record implements [gamesave.Save].
func (f *File) Record(tx *journal.Tx, e schema.Entity) []gamesave.Value {
	return append(gamesave.Values(tx, e), gamesave.Value{Name: "marker", Value: f.Reference(tx, e)})
}

// Reference implements [gamesave.Save]. A reference is the entity's marker.
func (f *File) Reference(_ *journal.Tx, e schema.Entity) any {
	if e == 0 {
		return nil
	}
	return []any{f.ids.ID(e)}
}
