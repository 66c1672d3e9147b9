package plain

import (
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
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
		if n := wrapper.Member("resources"); n.Is(jsondoc.Object) && !f.reads(n) {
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
			t, err := f.defineComponent(tx, comp)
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
		if _, err := infer.Define(tx, infer.TagComponent(list.name), list.node); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// defineComponent infers the type of comp, and defines it in the world.
func (f *File) defineComponent(tx *journal.Tx, comp *component) (*journal.Table, error) {
	l := column.NewLayout(f.inferComponent(comp))
	l.Inferred = true
	l.MayBeBool = comp.tagText == "true" && comp.values != nil
	return infer.DefineLayout(tx, l, comp.firstSeen)
}

// inferComponent returns the definition of comp, and sets its shape or its tagText.
func (f *File) inferComponent(comp *component) *schema.Component {
	if !comp.hint.IsReference() {
		comp.tagText = f.tagSpelling(comp)
	}
	switch {
	case comp.tagText != "":
		f.tagText = comp.tagText
		comp.nullWhenAbsent = comp.nullWhenAbsent && comp.tagText != "null"
		return infer.TagComponent(comp.name)
	case comp.values == nil && !comp.hint.IsReference():
		if comp.nullWhenAbsent && comp.count < len(f.rows) {
			f.warn("%q is always null, which is read as absent; if it is a tag, no entity shows it", comp.name)
		}
		// No value shows the type. With true as its default, it can still be used like a tag.
		return &schema.Component{Name: comp.name, Type: &schema.Type{}, Default: true}
	}
	comp.shape = f.Infer(comp.values, &comp.hint)
	return &schema.Component{Name: comp.name, Type: comp.shape.Type}
}

// tagSpelling returns the JSON of comp if it is a tag, and otherwise "". A component is a tag if its
// store is a list of ids, if its values are all true or {}, or if [File.isNullTag] says so.
func (f *File) tagSpelling(comp *component) string {
	switch {
	case comp.store != nil && comp.store.form == formSet:
		return "true"
	case comp.values == nil && comp.nullWhenAbsent && f.isNullTag(comp.name, comp.count, comp.inline):
		return "null"
	case comp.values == nil:
		return ""
	}

	emptyLen := 0
	if comp.hint.Skip != "" {
		emptyLen = 1
	}
	spelling := "true"
	for _, ref := range comp.values {
		n := f.At(ref)
		if n.Is(jsondoc.Object) && n.Len() == emptyLen {
			spelling = "{}"
		} else if string(n.Raw()) != "true" {
			return ""
		}
	}
	return spelling
}

// isNullTag reports whether a key that is only ever null is a tag, as serde writes a unit struct,
// and not a field with no value. The key is on count entities, and inline says that it is outside any
// bag. It is a tag if the ids are those of a Rust ECS, or if it names a type that some entities lack.
func (f *File) isNullTag(key string, count int, inline bool) bool {
	first, _ := utf8.DecodeRuneInString(names.Short(key))
	namesType := unicode.IsUpper(first) || !inline
	return f.indexWidth == 32 || (namesType && count < len(f.rows))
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
		if t == nil || c.isAbsent() {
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
