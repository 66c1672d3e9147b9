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

// maxLine bounds the header of a file that is streamed, and each line after it.
const maxLine = 16 << 20

// errNotStreamable says that a file is not as [Write] lays it out. [Read] then loads it, or says what is wrong.
var errNotStreamable = errors.New("the file must be read whole")

// streamer loads entities a line at a time.
type streamer struct {
	*reader
	codecs  map[string]*componentCodec // by key, for the components that can be read in place
	skim    bool
	buffer  bytes.Buffer
	decoder codec.Decoder
}

// Stream is [Read] for a file just as Write left it, with our own ids, which it
// never holds whole. It knows only whether all went well.
func Stream(tx *journal.Tx, in io.Reader) error { return stream(tx, in, false) }

// Skim is [Stream] for finding out whether a file is sound. It lets go of components once it has read them.
func Skim(tx *journal.Tx, in io.Reader) error { return stream(tx, in, true) }

func stream(tx *journal.Tx, in io.Reader, skim bool) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	var header []byte
	for !bytes.HasSuffix(header, []byte("\n\"entities\":[\n")) {
		if !lines.Scan() || len(header) > maxLine || (header == nil && string(lines.Bytes()) != "{") {
			return errNotStreamable
		}
		header = append(append(header, lines.Bytes()...), '\n')
	}
	if !bytes.Contains(header, []byte("\n\"ids\":\""+backend.Sequential{}.Style()+"\",\n")) {
		return errNotStreamable
	}
	r, err := read(tx, append(header, "]}"...))
	if err != nil || !newStreamer(r, skim).readEntities(lines) {
		return errNotStreamable
	}
	tx.Meta.NextID = max(tx.Meta.NextID, r.maxID+1)
	return nil
}

func newStreamer(r *reader, skim bool) *streamer {
	s := &streamer{reader: r, skim: skim, codecs: map[string]*componentCodec{}, decoder: codec.Decoder{Decoder: new(jsontext.Decoder), IDs: r.tx.IDs()}}
	for _, c := range r.defined {
		if !c.Resource && (c.convert == nil || c.Type.String() == c.table.Type.String()) {
			f := newComponentCodec(c.table)
			s.codecs[string(f.key)] = f
		}
	}
	return s
}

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

// finishPage lets the backend pack a page that is complete.
func (s *streamer) finishPage(page uint64) error {
	for _, t := range s.tx.Tables() {
		if s.skim && !t.Resource && s.tx.Page(t, page) != nil {
			s.tx.Edit(t, page).Present = column.Mask{}
		}
	}
	return s.tx.PackPages()
}

// readLine loads one entity: in place if it is plain, and otherwise as Read would.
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

func (s *streamer) resetDecoder(text []byte) *codec.Decoder {
	s.buffer = *bytes.NewBuffer(text)
	s.decoder.Reset(&s.buffer)
	return &s.decoder
}

// parseNewID returns the entity of a line that has no name and an id above all before it, and what follows the id.
func (s *streamer) parseNewID(line []byte) (e schema.Entity, rest []byte) {
	rest, ok := bytes.CutPrefix(line, []byte(`{"id":"@`))
	n := skipDigits(rest, 0)
	for _, digit := range rest[:n] {
		e = e*10 + schema.Entity(digit-'0')
	}
	rest, plain := bytes.CutPrefix(rest[n:], []byte(`","components":{`))
	if !ok || !plain || n > 18 || e <= s.maxID {
		return 0, nil
	}
	return e, rest
}

func (s *streamer) readComponentsInPlace(e schema.Entity, text []byte) bool {
	for more := string(text) != "}}"; more; text, more = bytes.CutPrefix(text, []byte(",")) {
		f := s.codecs[string(text[:keyLength(text)])]
		if f == nil || s.tx.Has(f.table, e) {
			return false
		}
		text = s.readComponentInPlace(f, e, text[len(f.key):])
		if text == nil {
			return false
		}
	}
	return string(text) == "}}"
}

// keyLength guesses where the key that text starts with ends, after its colon.
func keyLength(text []byte) int {
	for i := 2; i < len(text); i++ {
		if text[i] == ':' && text[i-1] == '"' {
			return i + 1
		}
	}
	return 0
}

// readComponentInPlace returns the text after the value, or nil if that is not in its form.
func (s *streamer) readComponentInPlace(f *componentCodec, e schema.Entity, text []byte) []byte {
	page, slot := s.tx.Add(f.table, e)
	for i := range f.fields {
		field := &f.fields[i]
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
			if f.table.Go != nil && !schema.Equal(page.Get(slot, field.index), v) {
				return nil // adopting it will say what would be lost
			}
		}
		text = rest[n:]
	}
	if rest, ok := bytes.CutPrefix(text, []byte(f.suffix)); ok {
		return rest
	}
	return nil
}
