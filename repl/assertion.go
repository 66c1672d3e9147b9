package repl

import (
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/schema"
)

// Assertion describes a failed assert command.
type Assertion struct {
	Condition string `json:"condition"`
	// Message is the value of the command's own message, if it has one.
	Message string `json:"message,omitzero"`
	// Count is how many entities failed. It is 0 if the condition has no current entity.
	Count int `json:"count"`
	// Offenders lists the first hundred of those entities.
	Offenders []schema.Ref `json:"offenders"`
}

// AssertionReporter receives the failed assertions of a script. See [Shell.KeepGoing].
type AssertionReporter interface {
	AssertionFailed(failure *Error)
}

func publicCommandError(failure *message.Error) *Error {
	return &Error{
		Message:   failure.Message,
		File:      failure.File,
		Line:      failure.Line,
		Column:    failure.Column,
		Length:    failure.Length,
		Text:      failure.Text,
		Forceable: failure.Forceable,
		Assertion: (*Assertion)(failure.Assertion),
	}
}
