package flecs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/infer"
	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/schema"
)

// cell is a component that an entity has in the world.
type cell struct {
	*component
	currentKey string
	value      any
	isTag      bool
}

// writeRow edits the row of a living entity. If row does not exist, it appends a new one.
func (w *writer) writeRow(e schema.Entity, row node) error {
	added, err := w.writeIdentity(e, row)
	if err != nil {
		return err
	}
	sections, err := w.cellsBySection(e)
	if err != nil {
		return err
	}
	for _, section := range []string{tagsKey, pairsKey, componentsKey} {
		text, err := w.writeSection(e, row, section, sections[section])
		if err != nil {
			return err
		}
		if text != "" {
			added = append(added, jsondoc.Member{Key: section, Text: text})
		}
	}

	if !row.Exists() {
		w.Editor.Append(w.results, "", jsondoc.EncodeObject(added))
		return nil
	}
	for _, m := range added {
		w.Editor.Insert(row, w.memberAfter(row, m.Key), m.Key, m.Text)
	}
	return nil
}

// memberAfter returns the first member of row that stays, and that Flecs requires to follow key.
func (w *writer) memberAfter(row node, key string) node {
	for member := range row.All {
		if slices.Index(rowKeys, member.Key()) > slices.Index(rowKeys, key) && !w.Editor.IsDeleted(member) {
			return member
		}
	}
	return node{}
}

// writeIdentity edits the parent and the name of a row, and returns the members that it lacks.
func (w *writer) writeIdentity(e schema.Entity, row node) (added []jsondoc.Member, _ error) {
	parent, err := w.parentPath(e, 0)
	if err != nil {
		return nil, err
	}
	switch old := row.Member(parentKey); {
	case parent == textOf(old):
	case parent == "":
		w.Editor.Delete(row, old)
	case old.Exists():
		w.Editor.Replace(old, w.encodePath(parent))
	default:
		added = append(added, jsondoc.Member{Key: parentKey, Text: w.encodePath(parent)})
	}

	localName, err := w.localName(e, parent)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(localName, w.anonymousName(e))
	switch old := row.Member("name"); {
	case name == textOf(old):
	case old.Exists():
		w.Editor.Replace(old, jsondoc.Quote(name))
	case localName != "" || !row.Exists():
		added = append(added, jsondoc.Member{Key: "name", Text: jsondoc.Quote(name)})
	}

	if !row.Exists() {
		added = append(added, jsondoc.Member{Key: "id", Text: strconv.FormatUint(w.ids.ID(e), 10)})
	}
	return added, nil
}

// cellsBySection returns the components of e in the order in which the file first has them. It
// leaves out a pair whose targets are all dead.
func (w *writer) cellsBySection(e schema.Entity) (map[string][]cell, error) {
	sections := map[string][]cell{}
	for _, t := range w.tx.Components(e) {
		c, err := w.componentFor(t)
		if err != nil {
			return nil, err
		}
		next := cell{component: c, value: w.tx.Get(t, e, column.Whole), isTag: t.IsTag()}
		next.currentKey, err = w.currentKey(c)
		isDropped := next.currentKey == ""
		if err == nil && c.section == pairsKey {
			var targets []string
			targets, err = w.targets(next.value)
			next.value = targets
			isDropped = targets == nil
		}
		switch {
		case err != nil:
			return nil, infer.WrapError(w.tx, e, t.Name, err)
		case isDropped:
			w.Warn(fmt.Sprintf("a pair %s was left out, because it has no living target", names.Quote(t.Name)))
		default:
			sections[c.section] = append(sections[c.section], next)
		}
	}
	for _, cells := range sections {
		slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(w.rank(a.component), w.rank(b.component)) })
	}
	return sections, nil
}

// rank returns the place of c among the file's components. A new component comes last.
func (f *File) rank(c *component) int {
	if i := slices.Index(f.components, c); i >= 0 {
		return i
	}
	return len(f.components)
}

// writeSection edits a section of a row to hold cells. If the row lacks the section, it returns the
// section's JSON instead, which is "" if there are no cells.
func (w *writer) writeSection(e schema.Entity, row node, section string, cells []cell) (string, error) {
	old := row.Member(section)
	if cells == nil {
		if old.First().Exists() {
			w.Editor.Delete(row, old)
		}
		return "", nil
	}

	obsolete := map[string]node{}
	for n := range old.All {
		obsolete[keyOf(section, n)] = n
	}
	var added []jsondoc.Member
	for _, c := range cells {
		text, err := w.writeCell(c, obsolete[c.currentKey])
		if err != nil {
			return "", infer.WrapError(w.tx, e, c.name, err)
		}
		if text != "" {
			added = append(added, jsondoc.Member{Key: c.currentKey, Text: text})
		}
		delete(obsolete, c.currentKey)
	}
	if !old.Exists() {
		return encodeSection(section, added), nil
	}
	for _, n := range obsolete {
		w.Editor.Delete(old, n)
	}
	for _, m := range added {
		w.Editor.Append(old, m.Key, m.Text)
	}
	return "", nil
}

func encodeSection(section string, members []jsondoc.Member) string {
	if section != tagsKey {
		return jsondoc.EncodeObject(members)
	}
	tags := make([]string, len(members))
	for i, m := range members {
		tags[i] = m.Text
	}
	return jsondoc.EncodeArray(tags)
}

// writeCell edits old to hold c. If old does not exist, it returns the JSON of c instead.
func (w *writer) writeCell(c cell, old node) (string, error) {
	switch {
	case c.section == pairsKey:
		return w.writeTargets(c.value.([]string), old), nil
	case c.isTag && old.Exists():
		return "", nil
	case c.section == tagsKey:
		return jsondoc.Quote(c.key), nil
	case c.isTag && c.hasNull:
		return "null", nil
	case old.Exists():
		return "", w.Patch(c.shape, old, c.value)
	}
	return w.Encode(c.shape, c.value)
}

// writeTargets is [writer.writeCell] for the targets of a relationship.
func (w *writer) writeTargets(paths []string, old node) string {
	isSame := func(n node, path string) bool { return textOf(n) == path }
	if slices.EqualFunc(targetNodes(old), paths, isSame) {
		return ""
	}
	items := make([]string, len(paths))
	for i, path := range paths {
		items[i] = w.encodePath(path)
	}
	text := items[0]
	if len(items) > 1 {
		text = jsondoc.EncodeArray(items)
	}
	if !old.Exists() {
		return text
	}
	w.Editor.Replace(old, text)
	return ""
}
