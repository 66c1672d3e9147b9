package flecs

import (
	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// Record implements [gamesave.Save]. It ignores errors, since [File.Write] has reported them.
func (f *File) Record(tx *journal.Tx, e schema.Entity) []gamesave.Value {
	if e == 0 {
		return nil
	}
	paths := pathFinder{f, tx}
	record := []gamesave.Value{{Name: "path", Value: f.Reference(tx, e)}}
	for _, v := range gamesave.Values(tx, e) {
		c, _ := f.componentFor(tx.Table(v.Name))
		v.Name, _ = paths.currentKey(c)
		switch {
		case v.Name == "":
			continue
		case c.section == pairsKey:
			targets, _ := paths.targets(v.Value)
			v = gamesave.Value{Name: "(" + v.Name + ",*)", Value: listOrNil(targets)}
		}
		record = append(record, v)
	}
	return record
}

// listOrNil returns texts as a list value, or nil if there are none.
func listOrNil(texts []string) any {
	if texts == nil {
		return nil
	}
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}

// Reference implements [gamesave.Save].
func (f *File) Reference(tx *journal.Tx, e schema.Entity) any {
	path, _ := pathFinder{f, tx}.path(e)
	return path
}
