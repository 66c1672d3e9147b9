package recfile

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
)

var errNotARecording = errors.New("this is not an ecsctl recording")

// DamageError is the error for a recording whose content is wrong.
type DamageError struct{ cause error }

// Damaged returns a [DamageError].
func Damaged(cause error) error { return DamageError{cause} }

func (e DamageError) Error() string { return "the recording is damaged: " + e.cause.Error() }

// File is an indexed recording. It holds none of the recording's text in memory.
type File struct {
	Header
	// Truncated is set if the file ends before its end marker, as after a crash.
	Truncated bool

	data io.ReaderAt
	// restarts lists the members that begin with an event, in order.
	restarts []restart

	// lines is about to read the event with the index nextEvent. It is nil before the first read.
	lines     *lineReader
	nextEvent int
}

// restart is a place where reading can begin.
type restart struct {
	event  int
	offset int64
}

// Visitor is shown the parts of a recording as [Open] reads them. It must not keep their text.
type Visitor interface {
	VisitWorld(text []byte) error
	VisitEvent(text []byte) error
}

// Open reads a recording once, to verify its checksums and to index it.
func Open(ctx context.Context, data io.ReaderAt, visitor Visitor) (*File, error) {
	lines := newLineReader(data, 0)
	header, world, err := readStart(lines)
	if err != nil {
		return nil, err
	}
	if err := visitor.VisitWorld(world); err != nil {
		return nil, Damaged(fmt.Errorf("its starting world: %w", err))
	}

	f := &File{Header: header, data: data}
	for index := 0; ctx.Err() == nil; index++ {
		line, err := lines.next()
		if err == nil && string(line) == endMarker {
			return f, checkEnd(lines)
		}
		if isEndOfFile(err) {
			f.Truncated = true
			return f, nil
		}
		if err == nil {
			err = visitor.VisitEvent(line)
		}
		if err != nil {
			return nil, Damaged(fmt.Errorf("event %d: %w", index+1, err))
		}
		if lines.restart >= 0 {
			f.restarts = append(f.restarts, restart{event: index, offset: lines.restart})
		}
	}
	return nil, context.Cause(ctx)
}

func isEndOfFile(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// checkEnd verifies the checksum after the end marker, if the file still has it.
func checkEnd(lines *lineReader) error {
	_, err := lines.next()
	if isEndOfFile(err) {
		return nil
	}
	return Damaged(cmp.Or(err, errors.New("it goes on after its end")))
}

// readHeader reads the first line, whatever version it states.
func readHeader(lines *lineReader) (Header, error) {
	var header Header
	line, err := lines.next()
	switch {
	case errors.Is(err, io.EOF):
		return header, errors.New("the recording is empty")
	case errors.Is(err, gzip.ErrHeader):
		return header, errNotARecording
	case errors.Is(err, io.ErrUnexpectedEOF):
		return header, errors.New("the recording was cut short before the end of its header")
	case err != nil:
		return header, Damaged(err)
	case json.Unmarshal(line, &header) != nil || header.Format != formatName:
		return header, errNotARecording
	}
	return header, nil
}

// readStart reads the header and the starting world.
func readStart(lines *lineReader) (header Header, world []byte, err error) {
	header, err = readHeader(lines)
	switch {
	case err != nil:
		return header, nil, err
	case header.Version > version:
		const text = "the recording has version %d, and this ecsctl reads up to version %d; a newer ecsctl opens it"
		return header, nil, fmt.Errorf(text, header.Version, version)
	case header.Version < 1:
		return header, nil, Damaged(errors.New("its header has no version"))
	}

	for !bytes.HasSuffix(world, []byte("\n"+worldEnd)) {
		line, err := lines.next()
		switch {
		case isEndOfFile(err):
			return header, nil, errors.New("the recording was cut short before the end of its starting world")
		case err != nil:
			return header, nil, Damaged(err)
		case len(world) > maxLine:
			return header, nil, Damaged(errTooLong)
		}
		world = append(world, line...)
	}
	return header, world, nil
}

// Clone returns a reader of the same recording that has a position of its own.
func (f *File) Clone() *File {
	clone := *f
	clone.lines = nil
	return &clone
}

// World returns the starting world, as the text of a world file.
func (f *File) World() ([]byte, error) {
	_, world, err := readStart(newLineReader(f.data, 0))
	return world, err
}

// Event returns the text of the event with an index from 0, which is valid until the next call.
// Reading the events in order is fastest.
func (f *File) Event(index int) ([]byte, error) {
	if f.lines == nil || index != f.nextEvent {
		if err := f.restartBefore(index); err != nil {
			return nil, err
		}
	}
	for {
		line, err := f.lines.next()
		if err != nil {
			f.lines = nil
			return nil, fmt.Errorf("the recording has changed since it was opened: %w", err)
		}
		f.nextEvent++
		if f.nextEvent > index {
			return line, nil
		}
	}
}

// restartBefore starts reading at the last member that does not begin after the given event.
func (f *File) restartBefore(index int) error {
	later, _ := slices.BinarySearchFunc(f.restarts, index+1, func(r restart, event int) int {
		return cmp.Compare(r.event, event)
	})
	if later > 0 {
		from := f.restarts[later-1]
		f.lines = newLineReader(f.data, from.offset)
		f.nextEvent = from.event
		return nil
	}

	f.lines = nil
	lines := newLineReader(f.data, 0)
	if _, _, err := readStart(lines); err != nil {
		return err
	}
	f.lines = lines
	f.nextEvent = 0
	return nil
}
