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

// writer writes a world file line by line. It can ignore most write errors, because its
// [bufio.Writer] keeps the first one and returns it from Flush.
type writer struct {
	out   *bufio.Writer
	tx    *journal.Tx
	enc   codec.Encoder
	items int // the number of items written to the open list
}

const bufferSize = 1 << 16

func newWriter(out io.Writer, tx *journal.Tx) *writer {
	return &writer{
		out: bufio.NewWriterSize(out, bufferSize),
		tx:  tx,
		enc: codec.Encoder{IDs: backend.Portable(tx.IDs()), Opaque: column.Describe},
	}
}

// Write writes the world that tx sees. The same world gives the same bytes.
func Write(out io.Writer, tx *journal.Tx) error { return newWriter(out, tx).writeWorld() }

// WriteDetached is [Write] for a copy of a game that runs on meanwhile. It does not describe opaque
// values, because that follows the game's pointers.
func WriteDetached(out io.Writer, tx *journal.Tx) error {
	w := newWriter(out, tx)
	w.enc.Opaque = nil
	return w.writeWorld()
}

func (w *writer) writeWorld() error {
	tables, err := w.writeHeader()
	if err != nil {
		return err
	}
	if err := w.writeEntities(tables); err != nil {
		return err
	}
	return w.finish()
}

// writeHeader writes everything that comes before the entities. It returns the components.
func (w *writer) writeHeader() ([]*journal.Table, error) {
	tx := w.tx
	ids := w.enc.IDs
	clock, err := codec.Marshal(ExportClock(ids, &tx.Meta))
	if err != nil {
		return nil, err
	}
	oldestVersion := 1
	if tx.Meta.Definitions != nil {
		oldestVersion = version
	}
	const header = "{\n\"format\":%q,\n\"version\":%d,\n\"ids\":%q,\n\"clock\":%s"
	_, _ = fmt.Fprintf(w.out, header, formatName, oldestVersion, ids.Style(), clock)

	var tables []*journal.Table
	var components, resources []Definition
	for _, t := range tx.Tables() {
		d := ExportDefinition(ids, t.Component)
		switch {
		case !t.Resource:
			tables = append(tables, t)
			components = append(components, d)
		case tx.Has(t, 0): // An external game may have registered a resource without inserting it.
			d.Value = w.enc.Append(nil, t.Type, tx.Get(t, 0, column.Whole))
			resources = append(resources, d)
		}
	}

	if err := writeList(w, "components", components); err != nil {
		return nil, err
	}
	if err := writeList(w, "resources", resources); err != nil {
		return nil, err
	}
	if tx.Meta.Definitions != nil {
		if err := writeList(w, "definitions", ExportScriptDefinitions(ids, tx.Meta.Definitions)); err != nil {
			return nil, err
		}
	}
	if err := writeList(w, "systems", ExportSystems(ids, &tx.Meta)); err != nil {
		return nil, err
	}
	return tables, nil
}

// finish ends the file, and returns the first error of any write.
func (w *writer) finish() error {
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

// writeList writes a section of the file as an array with one item on each line.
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

// writeEntities writes the living entities, and then the dead ones that still have a name.
func (w *writer) writeEntities(tables []*journal.Table) error {
	w.openList("entities")
	codecs := make([]*componentCodec, len(tables))
	for i, t := range tables {
		codecs[i] = newComponentCodec(t)
	}

	var text []byte
	err := w.tx.Scan(nil, nil, tables, func(b *backend.Batch) error {
		for slot := range b.Rows.Slots() {
			e := column.EntityAt(b.N, slot)
			text = append(appendEntityStart(text[:0], w.enc.IDs, e, w.tx.Name(e)), `,"components":{`...)
			for i, page := range b.Pages {
				if !page.Has(slot) {
					continue
				}
				if text[len(text)-1] != '{' {
					text = append(text, ',')
				}
				text = codecs[i].append(text, w.enc, page, slot)
			}
			text = append(text, "}}"...)
			w.writeItem(text)
		}
		_, err := w.out.Write(nil) // This returns any earlier write error, which stops the scan.
		return err
	})

	for _, line := range w.deadEntities() {
		w.writeItem(line)
	}
	w.closeList()
	return err
}

// deadEntities returns the lines of the dead entities that still have a name.
func (w *writer) deadEntities() (lines [][]byte) {
	var dead []schema.Entity
	for _, name := range w.tx.AllNames() {
		if e := w.tx.Named(name); !w.tx.Alive(e) {
			dead = append(dead, e)
		}
	}
	slices.Sort(dead)
	for _, e := range dead {
		lines = append(lines, append(appendEntityStart(nil, w.enc.IDs, e, w.tx.Name(e)), `,"dead":true}`...))
	}
	return lines
}

// appendEntityStart appends the opening brace, the id and any name of an entity's line.
func appendEntityStart(text []byte, ids backend.IDs, e schema.Entity, name string) []byte {
	if _, sequential := ids.(backend.Sequential); sequential && e < backend.Rewound {
		// This common case avoids allocating a string for the id.
		text = append(strconv.AppendUint(append(text, `{"id":"@`...), uint64(e), 10), '"')
	} else {
		text = codec.AppendString(append(text, `{"id":`...), ids.Format(e))
	}
	if name != "" {
		text = codec.AppendString(append(text, `,"name":`...), name)
	}
	return text
}
