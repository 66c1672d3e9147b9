package plain

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// assignNames gives each entity its id if that is text, and otherwise its "name", unless another has the same.
func (f *File) assignNames() {
	for _, k := range f.order {
		if strings.EqualFold(k.name, "name") && (f.nameComponent == nil || k.name == "name") &&
			len(k.values) > 0 && !slices.ContainsFunc(k.values, func(n *node) bool { return !n.Is(jsondoc.String) }) {
			f.nameComponent = k
		}
	}
	uses := map[string]int{}
	for _, r := range f.rows {
		if c := r.cell(f.nameComponent); c != nil && c.value.Is(jsondoc.String) {
			r.name = f.Text(c.value)
		}
		if r.hasTextID() {
			f.nameIsComponent = f.nameIsComponent || (r.name != "" && r.name != r.id)
			r.name = r.id
		}
		uses[r.name]++
	}
	for _, r := range f.rows {
		if r.name != "" && uses[r.name] > 1 {
			f.nameIsComponent = true
			if !r.hasTextID() {
				r.name = ""
			}
		}
	}
}

func (r *row) hasTextID() bool {
	_, ok := parseNumericID(r.id)
	return !ok && r.id != ""
}

func (f *File) inferComponent(k *component) *schema.Component {
	k.tagText = "true"
	for _, n := range k.values {
		if n.Is(jsondoc.Object) && len(n.Children) == 0 {
			k.tagText = "{}"
		} else if string(f.Raw(n)) != "true" {
			k.tagText, k.shape = "", f.Infer(k.values)
			return &schema.Component{Name: k.name, Type: k.shape.Type}
		}
	}
	if k.values == nil && (k.store == nil || k.store.form != formSet) {
		k.tagText = ""
		return &schema.Component{Name: k.name, Type: &schema.Type{}, Default: true} // it may well be a tag
	}
	f.tagText = k.tagText
	return tagComponent(k.name)
}

func tagComponent(name string) *schema.Component {
	return &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
}

func (f *File) populate(tx *journal.Tx) (err error) {
	tables := map[*component]*journal.Table{}
	for _, k := range f.order {
		if k != f.nameComponent || f.nameIsComponent {
			if tables[k], err = f.Define(tx, f.inferComponent(k), k.firstSeen); err != nil {
				return err
			}
		}
		k.values = nil
	}
	for _, list := range f.lists {
		if !f.isGroup(list) {
			continue
		}
		if _, err := f.Define(tx, tagComponent(list.name), list.node); err != nil {
			return err
		}
	}
	for _, r := range f.rows {
		tx.Revive(r.Entity)
		if err := tx.SetName(r.Entity, r.name); err != nil {
			return err
		}
		if f.isGroup(r.list) {
			tx.Set(tx.Table(r.list.name), r.Entity, column.Whole, infer.Tag)
		}
		for _, c := range r.cells {
			switch t := tables[c.component]; {
			case t == nil || c.value.Is(jsondoc.Null):
			case c.tagText != "":
				tx.Set(t, r.Entity, column.Whole, infer.Tag)
			default:
				tx.Set(t, r.Entity, column.Whole, f.Value(c.shape, c.value))
			}
		}
	}
	for _, wrapper := range f.path {
		if n := wrapper.Member("resources"); n.Is(jsondoc.Object) && !f.uses(n) {
			f.resources.Node = n
		}
	}
	return f.resources.Load(tx, f.Source)
}

// isGroup reports whether being in list is a tag. It is not if the rows have a component of that name.
func (f *File) isGroup(list *collection) bool {
	return list != nil && (f.grouped || list.single) && f.components[list.name] == nil
}
