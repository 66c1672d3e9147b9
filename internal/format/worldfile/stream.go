package worldfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// maxLine limits the size of a streamed file's header, and of each line after the header.
const maxLine = 16 << 20

// errNotStreamable means that a file is not laid out as [Write] does it, or has a mistake. The
// caller should fall back to [Read], which loads the file or explains the mistake.
var errNotStreamable = errors.New("the file must be read whole")

// streamer loads entities one line at a time.
type streamer struct {
	*reader
	codecs       map[string]*componentCodec // the components that can be read in place, by their key
	validateOnly bool                       // whether to discard components after reading them

	// The decoder and its buffer are reused for every value that cannot be read in place.
	buffer  bytes.Buffer
	decoder codec.Decoder
}

// Stream is like [Read], but never holds the whole file in memory. It accepts only a file with
// sequential ids in the exact layout that [Write] produces. Its error does not say what is wrong.
func Stream(tx *journal.Tx, in io.Reader) error { return stream(tx, in, false) }

// Validate checks a file by reading it as [Stream] does, but discards the components to save
// memory.
func Validate(tx *journal.Tx, in io.Reader) error { return stream(tx, in, true) }

func stream(tx *journal.Tx, in io.Reader, validateOnly bool) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	header, ok := scanHeader(lines)
	sequentialIDs := "\n\"ids\":\"" + backend.Sequential{}.Style() + "\",\n"
	if !ok || !bytes.Contains(header, []byte(sequentialIDs)) {
		return errNotStreamable
	}

	// With its brackets closed, the header is a world file with no entities.
	r, err := read(tx, append(header, "]}"...))
	if err != nil || !newStreamer(r, validateOnly).readEntities(lines) {
		return errNotStreamable
	}
	tx.Meta.NextID = max(tx.Meta.NextID, r.maxID+1)
	return nil
}

// scanHeader returns the lines up to and including the one that opens the "entities" section.
func scanHeader(lines *bufio.Scanner) (header []byte, ok bool) {
	for !bytes.HasSuffix(header, []byte("\n\"entities\":[\n")) {
		if !lines.Scan() || len(header) > maxLine {
			return nil, false
		}
		if header == nil && string(lines.Bytes()) != "{" {
			return nil, false
		}
		header = append(header, lines.Bytes()...)
		header = append(header, '\n')
	}
	return header, true
}

func newStreamer(r *reader, validateOnly bool) *streamer {
	s := &streamer{
		reader:       r,
		validateOnly: validateOnly,
		codecs:       map[string]*componentCodec{},
		decoder:      codec.Decoder{Decoder: new(jsontext.Decoder), IDs: r.tx.IDs()},
	}
	for _, c := range r.defined {
		hasFileType := c.convert == nil || c.Type.String() == c.table.Type.String()
		if !c.Resource && hasFileType {
			inPlace := newComponentCodec(c.table)
			s.codecs[string(inPlace.key)] = inPlace
		}
	}
	return s
}

// readEntities reads the rest of the file, and reports whether it succeeded.
func (s *streamer) readEntities(lines *bufio.Scanner) bool {
	for more := true; more; {
		if !lines.Scan() {
			return false
		}
		var line []byte
		page, _ := column.Locate(s.maxID)
		line, more = bytes.CutSuffix(lines.Bytes(), []byte(","))
		if !s.readLine(line) {
			return false
		}
		if now, _ := column.Locate(s.maxID); now != page && s.finishPage(page) != nil {
			return false
		}
	}

	for _, want := range []string{"]", "}"} {
		if !lines.Scan() || string(lines.Bytes()) != want {
			return false
		}
	}
	return !lines.Scan() && lines.Err() == nil
}

// finishPage lets the backend pack a page that has been read completely. When validating, it empties
// the page first.
func (s *streamer) finishPage(page uint64) error {
	for _, t := range s.tx.Tables() {
		if s.validateOnly && !t.Resource && s.tx.Page(t, page) != nil {
			s.tx.Edit(t, page).Present = column.Mask{}
		}
	}
	return s.tx.PackPages()
}

// readLine loads one entity, and reports whether it succeeded. It tries to read the line in place,
// and falls back to the decoder that [Read] uses.
func (s *streamer) readLine(line []byte) bool {
	if e, rest := s.parseNewID(line); e != 0 {
		s.tx.Revive(e)
		if s.readComponentsInPlace(e, rest) {
			s.maxID = e
			return true
		}
		s.tx.Despawn(e)
	}
	d := s.resetDecoder(line)
	return s.readEntity(d) == nil && d.InputOffset() == int64(len(line))
}

// resetDecoder points the shared decoder at text, and returns it.
func (s *streamer) resetDecoder(text []byte) *codec.Decoder {
	s.buffer = *bytes.NewBuffer(text)
	s.decoder.Reset(&s.buffer)
	return &s.decoder
}

// parseNewID parses a line up to the brace that opens its components, and returns the entity and
// the rest of the line. It returns 0 unless the entity has no name and a higher id than all before.
func (s *streamer) parseNewID(line []byte) (e schema.Entity, rest []byte) {
	const maxDigits = 18 // A longer id could overflow.
	rest, hasID := bytes.CutPrefix(line, []byte(`{"id":"@`))
	n := skipDigits(rest, 0)
	for _, digit := range rest[:n] {
		e = e*10 + schema.Entity(digit-'0')
	}
	rest, hasComponents := bytes.CutPrefix(rest[n:], []byte(`","components":{`))
	if !hasID || !hasComponents || n > maxDigits || e <= s.maxID {
		return 0, nil
	}
	return e, rest
}

// readComponentsInPlace reads the rest of an entity's line, and reports whether it succeeded.
func (s *streamer) readComponentsInPlace(e schema.Entity, text []byte) bool {
	more := string(text) != "}}"
	for more {
		c := s.codecs[string(text[:keyLength(text)])]
		if c == nil || s.tx.Has(c.table, e) {
			return false
		}
		text = s.readComponentInPlace(c, e, text[len(c.key):])
		if text == nil {
			return false
		}
		text, more = bytes.CutPrefix(text, []byte(","))
	}
	return string(text) == "}}"
}

// keyLength guesses the length of the key at the start of text, including its colon. A wrong guess
// matches no codec, and so only sends the line to the general decoder.
func keyLength(text []byte) int {
	for i := 2; i < len(text); i++ {
		if text[i] == ':' && text[i-1] == '"' {
			return i + 1
		}
	}
	return 0
}

// readComponentInPlace reads one component's value directly into its page, and returns the text
// after the value. It returns nil if the text does not have the layout that c describes.
func (s *streamer) readComponentInPlace(c *componentCodec, e schema.Entity, text []byte) []byte {
	page, slot := s.tx.Add(c.table, e)
	for i := range c.fields {
		field := &c.fields[i]
		rest, ok := bytes.CutPrefix(text, field.prefix)
		if !ok {
			return nil
		}
		n := readScalar(rest, field.typ, page.Cell(slot, field.index))
		if n == 0 {
			d := s.resetDecoder(rest)
			v, err := d.Read(field.typ)
			if err != nil {
				return nil
			}
			page.Set(slot, field.index, v)
			n = int(d.InputOffset())
			if c.table.Go != nil && !schema.Equal(page.Get(slot, field.index), v) {
				return nil // The Go type cannot hold v. The general path reports what would be lost.
			}
		}
		text = rest[n:]
	}
	if rest, ok := bytes.CutPrefix(text, []byte(c.suffix)); ok {
		return rest
	}
	return nil
}
