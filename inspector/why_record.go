package inspector

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

// adviceToRecord returns the components that a note from the why command advises recording, or nil.
// They are spelt as in a command.
func adviceToRecord(result repl.Result) []string {
	note, _ := result.(repl.Note)
	_, list, found := strings.Cut(note.Text, message.RecordAdvice)
	if !found {
		return nil
	}
	return strings.Split(list, ", ")
}

// arrangeWhy returns what the why dialog shows. The advice to record comes after the answer. Warnings
// are left to the log, because they are notices from the game that only arrived with the answer.
func arrangeWhy(results []repl.Result) []repl.Result {
	var answer, advice []repl.Result
	for _, result := range results {
		note, _ := result.(repl.Note)
		switch {
		case note.Warning:
		case adviceToRecord(result) != nil:
			advice = append(advice, result)
		default:
			answer = append(answer, result)
		}
	}
	return append(answer, advice...)
}

// recordOffer is a why dialog with a key that starts recording.
type recordOffer struct {
	dialog
	record ui.Binding
}

func (d recordOffer) keys() []ui.Binding { return append([]ui.Binding{d.record}, d.dialog.keys()...) }

// withRecordKey adds the key r to a why dialog, if the results advise recording some components.
func (s *session) withRecordKey(answer dialog, results []repl.Result) dialog {
	var advised []string
	for _, result := range results {
		advised = append(advised, adviceToRecord(result)...)
	}
	// The names come from the catalog, so that no text from a note is run as a command.
	var components []link.Code
	for _, t := range s.catalog.Value.tables {
		if name := names.Quote(t.Name); slices.Contains(advised, name) {
			components = append(components, link.Raw(name))
		}
	}
	if components == nil {
		return answer
	}

	s.setMessage(ui.Yellow, "press r to record every change from now on")
	record := func() {
		s.closeDialog()
		s.run("record %", link.List(", ", components...))
	}
	return recordOffer{answer, ui.Bind("r", "record from now on", record).Hinted("record")}
}
