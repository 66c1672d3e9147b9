package recfile

import (
	"cmp"
	"compress/gzip"
	"io"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
)

// memberSize is the amount of text after which a gzip member ends. Each member has a checksum of
// its own, and a reader can start at any of them.
const memberSize = 1 << 20

// Writer writes a recording. Call [Writer.Append] for the starting world and then for each event.
type Writer struct {
	out    io.Writer
	member *gzip.Writer
	// size is the amount of text in the current member.
	size int
}

// NewWriter writes the header of a recording.
func NewWriter(out io.Writer, notes Notes) (*Writer, error) {
	header, err := codec.Marshal(Header{Format: formatName, Version: version, Notes: notes})
	if err != nil {
		return nil, err
	}
	member, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // The level is valid.
	w := &Writer{out: out, member: member}
	return w, w.AppendText(append(header, '\n'))
}

// Append adds the text that write produces, which must end with a newline.
func (w *Writer) Append(write func(io.Writer) error) error {
	if w.size >= memberSize {
		if err := w.member.Close(); err != nil {
			return err
		}
		w.member.Reset(w.out)
		w.size = 0
	}
	return write(memberWriter{w})
}

// AppendText is [Writer.Append] for text that is in memory.
func (w *Writer) AppendText(text []byte) error {
	return w.Append(func(out io.Writer) error {
		_, err := out.Write(text)
		return err
	})
}

// Flush writes out all that has been appended, so that it would survive a crash of this process.
func (w *Writer) Flush() error { return w.member.Flush() }

// Close marks the recording as finished. It does not close the underlying writer.
func (w *Writer) Close() error { return cmp.Or(w.AppendText([]byte(endMarker)), w.member.Close()) }

// memberWriter writes text to the current member, and counts it.
type memberWriter struct{ w *Writer }

func (m memberWriter) Write(text []byte) (int, error) {
	m.w.size += len(text)
	return m.w.member.Write(text)
}

// FromWorld returns a recording that has a starting world and no events.
func FromWorld(world textfile.Content) textfile.Content {
	return func(out io.Writer) error {
		w, err := NewWriter(out, Notes{})
		if err != nil {
			return err
		}
		return cmp.Or(w.Append(world), w.Close())
	}
}
