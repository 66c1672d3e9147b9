package interp

import (
	"fmt"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// outputLinesPerSecond limits the lines that all running systems together may print.
	outputLinesPerSecond = 10
	// keptOutputLines is how many lines wait for clients, which poll for them.
	keptOutputLines = 4 * outputLinesPerSecond
	// outputLineWidth limits the length of one line, in characters.
	outputLineWidth = 200
)

// systemOutput holds what script systems have printed while the world ran freely.
type systemOutput struct {
	// latest is replaced and never modified, so that clients can share it.
	latest *message.Output

	windowStart time.Time // when the current second began
	inWindow    int       // how many lines that second has had
	dropped     int       // how many lines were left out since the last one that was kept
}

// add keeps the results of one run of a system, as far as the rate allows.
func (o *systemOutput) add(now time.Time, system string, tick int64, results []message.Result) {
	if now.Sub(o.windowStart) >= time.Second {
		o.windowStart = now
		o.inWindow = 0
	}
	if o.dropped > 0 && o.inWindow == 0 {
		o.append(fmt.Sprintf("… and %s, over the limit of %d a second", names.Count(o.dropped, "more line"), outputLinesPerSecond))
		o.dropped = 0
	}
	kept := results[:min(len(results), outputLinesPerSecond-o.inWindow)]
	o.inWindow += len(kept)
	o.dropped += len(results) - len(kept)
	for _, result := range kept {
		o.append(shorten(fmt.Sprintf("%s in tick %d: %s", names.Quote(system), tick, outputText(result)), outputLineWidth))
	}
}

func (o *systemOutput) append(line string) {
	next := &message.Output{Count: 1}
	if old := o.latest; old != nil {
		next.Count += old.Count
		next.Lines = slices.Clone(old.Lines[max(len(old.Lines)-keptOutputLines+1, 0):])
	}
	next.Lines = append(next.Lines, line)
	o.latest = next
}

// outputText returns a short text for a result.
func outputText(result message.Result) string {
	switch result := result.(type) {
	case message.Value:
		if text, ok := result.Value.(string); ok {
			return text[:min(len(text), 4*outputLineWidth)]
		}
		return schema.Format(value.Cut(result.Value))
	case message.Note:
		return result.Text
	case message.Rows:
		return names.Count(result.Total, "row") + "; step the system to see them"
	}
	return "step the system to see this result"
}

// latestOutput returns what running systems have printed lately, or nil if they have printed nothing.
func (in *interpreter) latestOutput() *message.Output {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.output.latest
}

// Output returns the lines that the running systems of w have printed lately, or nil.
func Output(w *core.World) *message.Output {
	w.LockState()
	defer w.Unlock()
	return interpreterOf(w).latestOutput()
}
