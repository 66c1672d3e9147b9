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
	forms  map[string]*form // by key, for the components that can be read in place
	skim   bool
	buffer bytes.Buffer
	values codec.Decoder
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
	if err != nil || !newStreamer(r, skim).entities(lines) {
		return errNotStreamable
	}
	tx.Meta.NextID = max(tx.Meta.NextID, r.highest+1)
	return nil
}

func newStreamer(r *reader, skim bool) *streamer {
	s := &streamer{reader: r, skim: skim, forms: map[string]*form{}, values: codec.Decoder{Decoder: new(jsontext.Decoder), IDs: r.tx.IDs()}}
	for _, c := range r.stored {
		if !c.Resource && (c.adopt == nil || c.Type.String() == c.table.Type.String()) {
			f := formOf(c.table)
			s.forms[string(f.key)] = f
		}
	}
	return s
}

func (s *streamer) entities(lines *bufio.Scanner) bool {
	for more := true; more; {
		if !lines.Scan() {
			return false
		}
		var line []byte
		page, _ := column.Locate(s.highest)
		line, more = bytes.CutSuffix(lines.Bytes(), []byte(","))
		if !s.line(line) {
			return false
		}
		if now, _ := column.Locate(s.highest); now != page && s.leave(page) != nil {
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

// leave lets the backend pack a page that is complete.
func (s *streamer) leave(page uint64) error {
	for _, t := range s.tx.Tables() {
		if s.skim && !t.Resource && s.tx.Page(t, page) != nil {
			s.tx.Edit(t, page).Present = column.Mask{}
		}
	}
	return s.tx.PackPages()
}

// line loads one entity: in place if it is plain, and otherwise as Read would.
func (s *streamer) line(line []byte) bool {
	if e, rest := s.fresh(line); e != 0 {
		s.tx.Revive(e)
		if s.components(e, rest) {
			s.highest = e
			return true
		}
		s.tx.Despawn(e)
	}
	d := s.decode(line)
	return s.entity(d) == nil && d.InputOffset() == int64(len(line))
}

func (s *streamer) decode(text []byte) *codec.Decoder {
	s.buffer = *bytes.NewBuffer(text)
	s.values.Reset(&s.buffer)
	return &s.values
}

// fresh returns the entity of a line that has no name and an id above all before it, and what follows the id.
func (s *streamer) fresh(line []byte) (e schema.Entity, rest []byte) {
	rest, ok := bytes.CutPrefix(line, []byte(`{"id":"@`))
	n := pastDigits(rest, 0)
	for _, digit := range rest[:n] {
		e = e*10 + schema.Entity(digit-'0')
	}
	rest, plain := bytes.CutPrefix(rest[n:], []byte(`","components":{`))
	if !ok || !plain || n > 18 || e <= s.highest {
		return 0, nil
	}
	return e, rest
}

func (s *streamer) components(e schema.Entity, text []byte) bool {
	for more := string(text) != "}}"; more; text, more = bytes.CutPrefix(text, []byte(",")) {
		f := s.forms[string(text[:keyLength(text)])]
		if f == nil || s.tx.Has(f.table, e) {
			return false
		}
		text = s.component(f, e, text[len(f.key):])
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

// component returns the text after the value, or nil if that is not in its form.
func (s *streamer) component(f *form, e schema.Entity, text []byte) []byte {
	page, slot := s.tx.Add(f.table, e)
	for i := range f.fields {
		field := &f.fields[i]
		rest, ok := bytes.CutPrefix(text, field.lead)
		if !ok {
			return nil
		}
		n := readPlain(rest, field.typ, page.Cell(slot, field.index))
		if n == 0 {
			d := s.decode(rest)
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
	if rest, ok := bytes.CutPrefix(text, []byte(f.shut)); ok {
		return rest
	}
	return nil
}
