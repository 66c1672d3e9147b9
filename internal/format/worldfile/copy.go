package worldfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Copy is a world at one moment, which can be encoded while the game runs on. Taking it is much
// quicker than encoding, because most pages are copied as they are. Only the values whose text
// depends on the running game are encoded at once.
type Copy struct {
	// header is the file up to the list of entities, and dead has the last items of that list.
	header []byte
	dead   [][]byte

	ids    backend.IDs
	codecs []*componentCodec
	pages  []*copiedPage
	// names has the names of the entities whose first members are not in copiedPage.starts.
	names map[schema.Entity]string
	bytes int
}

// copiedPage holds the entities of one page.
type copiedPage struct {
	number uint64
	rows   column.Mask
	// starts has the id and the name of each entity, if the game has ids of its own.
	starts     textRows
	components []copiedComponent
}

// copiedComponent holds one component of a page's entities, either as values or as text.
type copiedComponent struct {
	codec  *componentCodec
	rows   column.Mask
	values *column.Page
	text   textRows
}

// textRows is a queue of JSON fragments, each ended by a newline.
type textRows []byte

func (t *textRows) pop() []byte {
	row, rest, _ := bytes.Cut(*t, []byte{'\n'})
	*t = rest
	return row
}

// TakeCopy copies w. The caller must hold the world's lock.
func TakeCopy(ctx context.Context, w *core.World) (c *Copy, err error) {
	err = w.View(ctx, func(tx *journal.Tx) error {
		c, err = CopyOf(tx)
		return err
	})
	return c, err
}

// CopyOf copies the world that tx sees.
func CopyOf(tx *journal.Tx) (*Copy, error) {
	var header bytes.Buffer
	live := newWriter(&header, tx)
	tables, err := live.writeHeader()
	if err := errors.Join(err, live.out.Flush()); err != nil {
		return nil, err
	}
	c := &Copy{
		header: header.Bytes(),
		dead:   live.deadEntities(),
		ids:    live.enc.IDs,
		names:  map[schema.Entity]string{},
		bytes:  header.Len(),
	}
	for _, t := range tables {
		c.codecs = append(c.codecs, newComponentCodec(t))
	}
	return c, tx.Scan(nil, nil, tables, func(b *backend.Batch) error {
		c.pages = append(c.pages, c.copyPage(live, b))
		return context.Cause(tx.Context())
	})
}

func (c *Copy) copyPage(live *writer, b *backend.Batch) *copiedPage {
	page := &copiedPage{number: b.N, rows: b.Rows}
	// The text of a game's own id changes once the game has given that id to another entity.
	_, stableIDs := c.ids.(backend.Sequential)
	for slot := range b.Rows.Slots() {
		e := column.EntityAt(b.N, slot)
		if !stableIDs {
			page.starts = append(appendEntityStart(page.starts, c.ids, e, live.tx.Name(e)), '\n')
		} else if name := live.tx.Name(e); name != "" {
			c.names[e] = name
		}
	}
	c.bytes += len(page.starts)

	for i, source := range b.Pages {
		component := copiedComponent{codec: c.codecs[i], rows: b.Rows}
		component.rows.And(source.Rows())
		if component.rows.Empty() {
			continue
		}
		t := source.Layout.Type
		if mayHoldOpaque(t) || (!stableIDs && value.MayRefer(t)) {
			for slot := range component.rows.Slots() {
				component.text = append(component.codec.append(component.text, live.enc, source, slot), '\n')
			}
		} else {
			component.values = source.Copy(&component.rows)
		}
		c.bytes += len(component.text) + component.rows.Count()*source.Layout.RowBytes()
		page.components = append(page.components, component)
	}
	return page
}

// mayHoldOpaque reports whether a value of t may hold a Go value that has no schema. Describing
// such a value follows the game's pointers, and so needs the lock.
func mayHoldOpaque(t *schema.Type) bool {
	if t == nil {
		return false
	}
	if t.Kind == schema.KindOpaque || t.Kind == schema.KindAny || mayHoldOpaque(t.Key) || mayHoldOpaque(t.Elem) {
		return true
	}
	return slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return mayHoldOpaque(f.Type) })
}

// Bytes estimates the memory that the copy took, without what its values refer to.
func (c *Copy) Bytes() int { return c.bytes }

// Encode writes the bytes that [Write] would have written when the copy was taken. It needs no
// lock. It frees each page once that is written, so it can be called only once.
func (c *Copy) Encode(ctx context.Context, out io.Writer) error {
	w := &writer{
		out: bufio.NewWriterSize(contextWriter{ctx, out}, bufferSize),
		enc: codec.Encoder{IDs: c.ids},
	}
	_, _ = w.out.Write(c.header)
	w.openList("entities")

	var line []byte
	for i, page := range c.pages {
		c.pages[i] = nil
		for slot := range page.rows.Slots() {
			line = c.appendEntity(line[:0], w.enc, page, slot)
			w.writeItem(line)
		}
		if _, err := w.out.Write(nil); err != nil {
			return err
		}
	}
	for _, line := range c.dead {
		w.writeItem(line)
	}
	w.closeList()
	return w.finish()
}

// appendEntity appends the line of the next entity of page, which is in slot.
func (c *Copy) appendEntity(line []byte, enc codec.Encoder, page *copiedPage, slot int) []byte {
	if len(page.starts) > 0 {
		line = append(line, page.starts.pop()...)
	} else {
		e := column.EntityAt(page.number, slot)
		line = appendEntityStart(line, c.ids, e, c.names[e])
	}

	line = append(line, `,"components":{`...)
	for i := range page.components {
		component := &page.components[i]
		if !component.rows.Has(slot) {
			continue
		}
		if line[len(line)-1] != '{' {
			line = append(line, ',')
		}
		if component.values != nil {
			line = component.codec.append(line, enc, component.values, slot)
		} else {
			line = append(line, component.text.pop()...)
		}
	}
	return append(line, "}}"...)
}
