package plain

import (
	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// populate adds the file's components, entities and resources to the world.
func (f *File) populate(tx *journal.Tx) error {
	tables, err := f.defineComponents(tx)
	if err != nil {
		return err
	}
	for _, r := range f.rows {
		if err := f.addEntity(tx, r, tables); err != nil {
			return err
		}
	}
	for _, wrapper := range f.path { // The innermost "resources" wins.
		if n := wrapper.Member("resources"); n.Is(jsondoc.Object) && !f.uses(n) {
			f.resources.Node = n
		}
	}
	return f.resources.Load(tx, f.Source)
}

// defineComponents defines each component and a tag for each group, and returns the components'
// tables. A key that only holds names gets no table.
func (f *File) defineComponents(tx *journal.Tx) (map[*component]*journal.Table, error) {
	tables := map[*component]*journal.Table{}
	for _, comp := range f.order {
		if comp != f.nameComponent || f.nameIsComponent {
			t, err := f.Define(tx, f.inferComponent(comp), comp.firstSeen)
			if err != nil {
				return nil, err
			}
			tables[comp] = t
		}
		comp.values = nil
	}
	for _, list := range f.lists {
		if !f.isGroup(list) {
			continue
		}
		if _, err := f.Define(tx, tagComponent(list.name), list.node); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// inferComponent returns the definition of comp, and sets its shape or its tagText. A component
// whose values are all true or {} is a tag.
func (f *File) inferComponent(comp *component) *schema.Component {
	isIDList := comp.store != nil && comp.store.form == formSet
	if comp.values == nil && !isIDList {
		// No value shows the type. With true as its default, it can still be used like a tag.
		return &schema.Component{Name: comp.name, Type: &schema.Type{}, Default: true}
	}

	tagText := "true"
	for _, ref := range comp.values {
		n := f.At(ref)
		if n.Is(jsondoc.Object) && n.Len() == 0 {
			tagText = "{}"
		} else if string(n.Raw()) != "true" {
			comp.shape = f.Infer(comp.values)
			return &schema.Component{Name: comp.name, Type: comp.shape.Type}
		}
	}
	comp.tagText = tagText
	f.tagText = tagText
	return tagComponent(comp.name)
}

func tagComponent(name string) *schema.Component {
	return &schema.Component{Name: name, Type: &schema.Type{Kind: schema.KindStruct}}
}

// addEntity adds the entity of r to the world, with its name and components.
func (f *File) addEntity(tx *journal.Tx, r *row, tables map[*component]*journal.Table) error {
	tx.Revive(r.Entity)
	if err := tx.SetName(r.Entity, r.name); err != nil {
		return err
	}
	if f.isGroup(r.list) {
		tx.Set(tx.Table(r.list.name), r.Entity, column.Whole, infer.Tag)
	}
	for _, c := range f.appendCells(nil, r) {
		t := tables[c.component]
		if t == nil || c.value.Is(jsondoc.Null) {
			continue
		}
		if c.tagText != "" {
			tx.Set(t, r.Entity, column.Whole, infer.Tag)
		} else {
			tx.Set(t, r.Entity, column.Whole, f.Value(c.shape, c.value))
		}
	}
	return nil
}
