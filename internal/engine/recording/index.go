package recording

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/format/event"
	"github.com/ecsctl/ecsctl/internal/format/worldfile"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// idPattern matches a JSON string that may be an entity id. Mistaking other text for one does no harm.
var idPattern = regexp.MustCompile(`"@[0-9][0-9vx]*"`)

// index is what one reading of a recording finds out. It implements [recfile.Visitor].
type index struct {
	marks []engine.Mark
	// textBefore has, for each position, the size of the events that lead up to it.
	textBefore []int64
	// gaps has the positions, in order, that no event leads to. Each ends some ticks in which nothing
	// changed, which the feed of an older game leaves out.
	gaps []int

	// hasNextID is false for a game that gives out its own ids.
	hasNextID bool
	// idFormat and mentionedIDs are set unless the world's ids count from 1.
	idFormat     backend.IDFormat
	mentionedIDs map[uint64]bool
}

// VisitWorld implements [recfile.Visitor].
func (x *index) VisitWorld(text []byte) error {
	var start struct {
		IDs   string          `json:"ids"`
		Clock worldfile.Clock `json:"clock"`
	}
	if err := json.Unmarshal(text, &start); err != nil {
		return err
	}
	x.marks = []engine.Mark{{Tick: start.Clock.Tick, MidTick: start.Clock.After != ""}}
	x.textBefore = []int64{0}
	x.hasNextID = start.Clock.NextID != ""
	if format, ok := backend.IDFormatOf(start.IDs); ok {
		x.idFormat = format
		x.mentionedIDs = map[uint64]bool{}
	}
	x.noteIDs(text)
	return nil
}

// VisitEvent implements [recfile.Visitor].
func (x *index) VisitEvent(text []byte) error {
	var ev struct {
		Tick   int64            `json:"tick"`
		By     string           `json:"by"`
		Author string           `json:"author"`
		Run    string           `json:"run"`
		Clock  *worldfile.Clock `json:"clock"`
	}
	if err := json.Unmarshal(text, &ev); err != nil {
		return err
	}
	cause, ok := event.ParseCause(ev.By, ev.Run)
	switch {
	case ev.Clock == nil:
		return errors.New("it has no clock")
	case !ok:
		return fmt.Errorf("%q is not a kind of author", ev.By)
	}

	midTick := ev.Clock.After != ""
	ticksBefore := ev.Tick
	if cause == journal.ByTick || midTick {
		ticksBefore--
	}
	if cause != journal.ByRewind && ticksBefore > x.marks[len(x.marks)-1].Tick {
		x.gaps = append(x.gaps, len(x.marks))
		x.addMark(engine.Mark{Tick: ticksBefore}, 0)
	}
	author := journal.Author{Cause: cause, Name: ev.Author}
	x.addMark(engine.Mark{Tick: ev.Clock.Tick, MidTick: midTick, IsRun: author.IsRun(), IsEdit: cause == journal.ByUser}, len(text))
	x.noteIDs(text)
	return nil
}

// addMark adds the position that an event of the given size leads to.
func (x *index) addMark(mark engine.Mark, eventSize int) {
	x.marks = append(x.marks, mark)
	x.textBefore = append(x.textBefore, x.textBefore[len(x.textBefore)-1]+int64(eventSize))
}

func (x *index) noteIDs(text []byte) {
	if x.mentionedIDs == nil {
		return
	}
	for _, quoted := range idPattern.FindAll(text, -1) {
		if id, _, ok := x.idFormat.Read(string(quoted[1 : len(quoted)-1])); ok {
			x.mentionedIDs[id] = true
		}
	}
}

// takeIDs returns ids that can spell every entity of the recording, and frees the list of them.
func (x *index) takeIDs() backend.IDs {
	if x.mentionedIDs == nil {
		return backend.Sequential{}
	}
	ids := slices.Collect(maps.Keys(x.mentionedIDs))
	x.mentionedIDs = nil
	return backend.NewRankedIDs(x.idFormat, ids, 0)
}

// eventAt returns the index of the event that leads to a position. For a gap, it is that of the next event.
func (x *index) eventAt(position int) (number int, isGap bool) {
	earlierGaps, isGap := slices.BinarySearch(x.gaps, position)
	return position - 1 - earlierGaps, isGap
}
