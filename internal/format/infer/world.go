package infer

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// MaxComponents limits the kinds of component in a save, so that a small file cannot claim a
// large amount of memory.
const MaxComponents = 4096

// Tag is the value that every tag component has.
var Tag = &schema.Object{}

// UseIDs makes an empty world use the ids of a file, in place of sequential ones.
func UseIDs(tx *journal.Tx, ids *backend.RankedIDs) {
	tx.SetIDs(ids)
	tx.Meta.NextID = ids.Next()
}

// Define adds a component or resource with an inferred type. An error has the position of at.
func Define(tx *journal.Tx, c *schema.Component, at jsondoc.Node) (*journal.Table, error) {
	l := column.NewLayout(c)
	l.Inferred = true
	return DefineLayout(tx, l, at)
}

// DefineLayout is like [Define], for a caller that sets the layout's flags itself.
func DefineLayout(tx *journal.Tx, l *column.Layout, at jsondoc.Node) (*journal.Table, error) {
	if len(tx.Tables()) >= MaxComponents {
		return nil, at.Errorf("a save can have at most %d kinds of component", MaxComponents)
	}
	if err := tx.Define(l); err != nil {
		return nil, at.Errorf("%v", err)
	}
	return tx.Table(l.Name), nil
}

// TagComponent returns the definition of a tag.
func TagComponent(name string) *schema.Component {
	return &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
}

// Resources loads and saves the JSON object that holds a file's resources, one in each member.
type Resources struct {
	Node   jsondoc.Node // the zero Node if the file has none
	shapes map[string]*Shape
}

// Load adds the resources to the world. It skips a member that is null or has the name of a
// component, and such a member stays in the file unchanged.
func (r *Resources) Load(tx *journal.Tx, src Source) error {
	r.shapes = map[string]*Shape{}
	for n := range r.Node.All {
		if n.Is(jsondoc.Null) || tx.Table(n.Key()) != nil {
			continue
		}
		s := src.Infer([]jsondoc.Ref{n.Ref()}, nil)
		t, err := Define(tx, &schema.Component{Name: n.Key(), Type: s.Type, Resource: true}, n)
		if err != nil {
			return err
		}
		r.shapes[n.Key()] = s
		tx.Set(t, 0, column.Whole, src.Value(s, n))
	}
	return nil
}

// Write edits the object to hold the world's resources. Unless mayAdd is set, a resource that the
// file did not have is an error.
func (r *Resources) Write(tx *journal.Tx, w *Writer, mayAdd bool) error {
	for n := range r.Node.All {
		if t := tx.Table(n.Key()); t != nil && t.Resource {
			if err := w.Patch(r.shapes[n.Key()], n, tx.Get(t, 0, column.Whole)); err != nil {
				return schema.At(names.Quote(n.Key()), err)
			}
		} else if r.shapes[n.Key()] != nil {
			w.Editor.Delete(r.Node, n)
		}
	}
	for _, t := range tx.Tables() {
		if n := r.Node.Member(t.Name); !t.Resource || (n.Exists() && n.Key() == t.Name) {
			continue
		}
		if !mayAdd || !r.Node.Exists() {
			return fmt.Errorf("it has no place for the resource %s", names.Quote(t.Name))
		}
		if err := w.Append(nil, r.Node, t.Name, tx.Get(t, 0, column.Whole)); err != nil {
			return schema.At(names.Quote(t.Name), err)
		}
	}
	return nil
}

// WrapError prefixes the path in err with an entity and a component. The error must not be nil.
func WrapError(tx *journal.Tx, e schema.Entity, component string, err error) error {
	return schema.At(tx.Label(e)+" "+names.Quote(component), err)
}
