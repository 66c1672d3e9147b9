package worldfile

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// writer writes a file line by line. Its bufio.Writer keeps the first error for Flush.
type writer struct {
	out   *bufio.Writer
	tx    *journal.Tx
	enc   codec.Encoder
	items int // in the open list
}

// Write writes the world that tx sees. The same world gives the same bytes.
func Write(out io.Writer, tx *journal.Tx) error {
	ids := backend.Portable(tx.IDs())
	w := &writer{out: bufio.NewWriterSize(out, 1<<16), tx: tx, enc: codec.Encoder{IDs: ids, Opaque: column.Describe}}
	clock, err := codec.Marshal(ExportClock(ids, &tx.Meta))
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.out, "{\n\"format\":%q,\n\"version\":%d,\n\"ids\":%q,\n\"clock\":%s", formatName, version, ids.Style(), clock)

	var tables []*journal.Table
	var components, resources []Definition
	for _, t := range tx.Tables() {
		d := ExportDefinition(ids, t.Component)
		switch {
		case !t.Resource:
			tables, components = append(tables, t), append(components, d)
		case tx.Has(t, 0): // a foreign game may have the type, but not have inserted it
			d.Value = w.enc.Append(nil, t.Type, tx.Get(t, 0, column.Whole))
			resources = append(resources, d)
		}
	}
	for _, section := range []func() error{
		func() error { return writeList(w, "components", components) },
		func() error { return writeList(w, "resources", resources) },
		func() error { return writeList(w, "systems", ExportSystems(ids, &tx.Meta)) },
		func() error { return w.writeEntities(tables) },
	} {
		if err := section(); err != nil {
			return err
		}
	}
	_, _ = w.out.WriteString("\n}\n")
	return w.out.Flush()
}

func (w *writer) openList(name string) {
	_, _ = fmt.Fprintf(w.out, ",\n%q:[", name)
	w.items = 0
}

func (w *writer) writeItem(text []byte) {
	w.items++
	if w.items > 1 {
		_ = w.out.WriteByte(',')
	}
	_ = w.out.WriteByte('\n')
	_, _ = w.out.Write(text)
}

func (w *writer) closeList() {
	if w.items > 0 {
		_ = w.out.WriteByte('\n')
	}
	_ = w.out.WriteByte(']')
}

func writeList[T any](w *writer, name string, items []T) error {
	w.openList(name)
	for _, item := range items {
		text, err := codec.Marshal(item)
		if err != nil {
			return err
		}
		w.writeItem(text)
	}
	w.closeList()
	return nil
}

// writeEntities writes the living, and then the dead that still have a name.
func (w *writer) writeEntities(tables []*journal.Table) error {
	w.openList("entities")
	forms := make([]*componentCodec, len(tables))
	for i, t := range tables {
		forms[i] = newComponentCodec(t)
	}
	var text []byte
	err := w.tx.Scan(nil, nil, tables, func(b *backend.Batch) error {
		for slot := range b.Rows.Slots() {
			text = append(w.appendEntityStart(text[:0], column.EntityAt(b.N, slot)), `,"components":{`...)
			for i, page := range b.Pages {
				if !page.Has(slot) {
					continue
				}
				if text[len(text)-1] != '{' {
					text = append(text, ',')
				}
				text = forms[i].append(text, w.enc, page, slot)
			}
			text = append(text, "}}"...)
			w.writeItem(text)
		}
		_, err := w.out.Write(nil) // there is no use in going on after a failure
		return err
	})
	var dead []schema.Entity
	for _, name := range w.tx.AllNames() {
		if e := w.tx.Named(name); !w.tx.Alive(e) {
			dead = append(dead, e)
		}
	}
	slices.Sort(dead)
	for _, e := range dead {
		w.writeItem(append(w.appendEntityStart(text[:0], e), `,"dead":true}`...))
	}
	w.closeList()
	return err
}

func (w *writer) appendEntityStart(text []byte, e schema.Entity) []byte {
	if _, ours := w.enc.IDs.(backend.Sequential); ours && e < backend.Rewound {
		text = append(strconv.AppendUint(append(text, `{"id":"@`...), uint64(e), 10), '"')
	} else {
		text = codec.AppendString(append(text, `{"id":`...), w.enc.IDs.Format(e))
	}
	if name := w.tx.Name(e); name != "" {
		text = codec.AppendString(append(text, `,"name":`...), name)
	}
	return text
}
