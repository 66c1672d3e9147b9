package worldfile

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// readIDStyle reads the "ids" section, and makes the world format ids in the file's style.
func (r *reader) readIDStyle(d *codec.Decoder) error {
	var style string
	if err := unmarshal(d, &style); err != nil || style == (backend.Sequential{}).Style() {
		return err
	}
	if style == r.tx.IDs().Style() {
		return nil // The caller has chosen the ids, as a recording does to include those of its events.
	}
	format, ok := backend.IDFormatOf(style)
	if !ok {
		return fmt.Errorf("unknown id style %q", style)
	}

	var clock Clock
	at := r.sections["clock"]
	_ = json.Unmarshal(r.data[at.start:at.end], &clock) // readClock reports any error later.
	next, _, _ := format.Read(clock.NextID)
	ids := backend.NewRankedIDs(format, r.mentionedIDs(format), next)
	if !r.tx.SetIDs(ids) {
		return fmt.Errorf("this kind of world cannot keep ids in the style %q", style)
	}
	r.maxID = ids.Next() - 1
	return nil
}

// mentionedIDs returns the id of every string in the file that parses as one. Mistaking ordinary
// text for an id does no harm.
func (r *reader) mentionedIDs(format backend.IDFormat) (ids []uint64) {
	d := r.newDecoder(r.data)
	for {
		if d.PeekKind() != '"' {
			if _, err := d.ReadToken(); err != nil {
				return ids
			}
			continue
		}
		quoted, _ := d.ReadValue()
		if len(quoted) <= len(`"@"`) || quoted[1] != '@' {
			continue
		}
		if id, _, ok := format.Read(string(quoted[1 : len(quoted)-1])); ok {
			ids = append(ids, id)
		}
	}
}
