package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// This file is stage 5 of a command: reporting results, confirmations and errors to the client.

// reportEdit tells the client about a committed edit.
func (r *runner) reportEdit(entry *journal.Entry, notes []message.Note, tooLargeToUndo bool) {
	for _, note := range notes {
		r.emit(note)
	}
	if r.summaryDepth > 0 {
		r.unconfirmed++
		if len(entry.Records) == 0 && !entry.OutlastsRewind() {
			r.ineffective++
		}
	} else if r.confirmation != nil {
		r.note("%s", r.confirmation(entry))
	}
	r.reportWarnings(entry)
	if tooLargeToUndo {
		r.warn("this edit is too large to undo")
	}
}

// reportWarnings passes on an entry's warnings, which say what an external game did not accept.
func (r *runner) reportWarnings(entry *journal.Entry) {
	for _, text := range entry.Warnings {
		r.warn("%s", text)
	}
}

// emit adds a result to the reply. If that exceeds a limit on results, the next command fails.
func (r *runner) emit(result message.Result) {
	_ = r.charge(chargeableParts(result))
	r.results = append(r.results, result)
}

// note emits a message.
func (r *runner) note(format string, args ...any) {
	r.emit(message.Note{Text: fmt.Sprintf(format, args...)})
}

// warn emits a warning.
func (r *runner) warn(format string, args ...any) {
	r.emit(message.Note{Text: fmt.Sprintf(format, args...), Warning: true})
}

// warnOnce emits a warning, unless the reply has it already, as it may in a loop. A system would
// repeat the warning in every run, so there it is dropped.
func (r *runner) warnOnce(text string) {
	isSame := func(result message.Result) bool {
		note, ok := result.(message.Note)
		return ok && note.Text == text
	}
	if r.session != nil && !slices.ContainsFunc(r.results, isSame) {
		r.warn("%s", text)
	}
}

// confirm sets the message that the client gets if the running edit commits.
func (r *runner) confirm(format string, args ...any) {
	r.confirmation = func(*journal.Entry) string { return fmt.Sprintf(format, args...) }
}

// confirmChanged is like confirm. Its message names the changed resources and counts the
// changed entities.
func (r *runner) confirmChanged() {
	r.confirmation = func(e *journal.Entry) string {
		var parts []string
		for p := range e.Patches() {
			if p.Old.Layout.Resource {
				parts = append(parts, names.Quote(p.Old.Layout.Name))
			}
		}
		if n := e.Touched(); n > 0 || parts == nil {
			parts = append(parts, names.Count(n, "entity"))
		}
		return "changed " + strings.Join(parts, " and ")
	}
}

// withSummary calls fn, and confirms all the edits that fn makes with a single note.
func (r *runner) withSummary(fn func() error) error {
	r.summaryDepth++
	err := fn()
	r.summaryDepth--
	if r.summaryDepth == 0 && r.tx() == nil && r.unconfirmed > 0 {
		summary := "made " + names.Count(r.unconfirmed, "edit")
		if r.ineffective > 0 {
			summary += fmt.Sprintf(", of which %d had nothing to change", r.ineffective)
		}
		r.note("%s", summary)
		r.unconfirmed = 0
		r.ineffective = 0
	}
	return err
}

// ClientError converts an error that has a source position to a [*message.Error].
// It returns any other error unchanged.
func ClientError(err error) error {
	positioned, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	if errors.Is(positioned.Err, core.ErrDisconnected) {
		return positioned.Err
	}
	out := &message.Error{Message: positioned.Err.Error(), File: positioned.Src.File}
	if failure, ok := err.(*core.Failure); ok { //nolint:errorlint // A wrapped Failure has named its system in the message already.
		out.Message = (&core.Failure{System: failure.System, Err: positioned.Err}).Error()
	}
	if failed, ok := errors.AsType[*assertionError](err); ok {
		out.Assertion = failed.details
	}
	_, out.Forceable = errors.AsType[forceableError](err)
	out.Line, out.Column, out.Length, out.Text = positioned.Position()
	return out
}

// errorMessage returns the message of err without its source position.
func errorMessage(err error) string {
	if positioned, ok := errors.AsType[*syntax.Error](err); ok {
		err = positioned.Err
	}
	return err.Error()
}

// refOrZero returns the client's form of an entity, or the zero Ref for the nil entity.
func refOrZero(tx *journal.Tx, e schema.Entity) schema.Ref {
	if e == 0 {
		return schema.Ref{}
	}
	return tx.Ref(e)
}
