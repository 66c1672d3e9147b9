package worldfile

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/store/backend"
)

// readIDStyle makes the world spell ids as the file does.
func (r *reader) readIDStyle(d *codec.Decoder) error {
	var style string
	if err := unmarshal(d, &style); err != nil || style == (backend.Sequential{}).Style() {
		return err
	}
	spelling, ok := backend.IDFormatOf(style)
	if !ok {
		return fmt.Errorf("unknown id style %q", style)
	}
	var clock Clock
	at := r.sections["clock"]
	_ = json.Unmarshal(r.data[at.start:at.end], &clock) // its faults are reported in their turn
	next, _, _ := spelling.Read(clock.NextID)
	ids := backend.NewRankedIDs(spelling, r.mentionedIDs(spelling), next)
	if !r.tx.SetIDs(ids) {
		return fmt.Errorf("this kind of world cannot keep ids in the style %q", style)
	}
	r.maxID = ids.Next() - 1
	return nil
}

// mentionedIDs returns every string that reads as an id. Taking a text for one does no harm.
func (r *reader) mentionedIDs(spelling backend.IDFormat) (ids []uint64) {
	d := r.newDecoder(r.data)
	for {
		if d.PeekKind() != '"' {
			if _, err := d.ReadToken(); err != nil {
				return ids
			}
		} else if raw, _ := d.ReadValue(); len(raw) > 3 && raw[1] == '@' {
			if id, _, ok := spelling.Read(string(raw[1 : len(raw)-1])); ok {
				ids = append(ids, id)
			}
		}
	}
}
