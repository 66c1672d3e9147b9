// Package syntax reads the command language: its lines, names and expressions.
// The commands themselves drive a [Parser], and expr parses each expression once
// its end has been found.
package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Source is some text, and where it came from.
type Source struct {
	File string
	Line int // the number of its first line
	Text string

	starts []int // of its lines
}

func (s *Source) index() {
	s.starts = []int{0}
	for line := range strings.Lines(s.Text) {
		if strings.HasSuffix(line, "\n") {
			s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
		}
	}
}

// Span is a part of a source, in bytes.
type Span struct {
	Src      *Source
	From, To int
}

// Text returns the text of s.
func (s Span) Text() string { return s.Src.Text[s.From:s.To] }

// Position returns where s starts, the text of that line, and how much of it s
// covers. Column, which counts from 1, and length are in characters.
func (s Span) Position() (line, column, length int, text string) {
	all := s.Src.Text
	next, _ := slices.BinarySearch(s.Src.starts, s.From+1)
	start := s.Src.starts[next-1]
	text, _, _ = strings.Cut(all[start:], "\n")
	line = s.Src.Line + next - 1
	length = utf8.RuneCountInString(all[s.From:min(s.To, start+len(text))])
	return line, utf8.RuneCountInString(all[start:s.From]) + 1, max(length, 1), text
}

// Alone returns the text of s as a source of its own, in which positions stay the same.
func (s Span) Alone() Source {
	line, column, _, _ := s.Position()
	return Source{File: s.Src.File, Line: line, Text: strings.Repeat(" ", column-1) + s.Text()}
}

// Error is an error at a place in a source.
type Error struct {
	Span
	Err error
	// Incomplete means that the text only stopped too soon.
	Incomplete bool
	// Misshapen means that the words of a command are not those that it takes.
	Misshapen bool
}

func (e *Error) Error() string {
	line, column, _, _ := e.Position()
	if e.Src.File == "" {
		return e.Err.Error()
	}
	return fmt.Sprintf("%s:%d:%d: %v", e.Src.File, line, column, e.Err)
}

// Unwrap returns the reason.
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error at s.
func (s Span) Errorf(format string, args ...any) error {
	return &Error{Span: s, Err: fmt.Errorf(format, args...)}
}

// Annotate adds a remark in brackets to an error that has a place.
func Annotate(err error, remark string) error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed.Errorf("%w (%s)", placed.Err, remark)
	}
	return err
}

// Wrap places err at s, unless it is nil or has a place.
func (s Span) Wrap(err error) error {
	if err == nil {
		return nil
	}
	if placed := (*Error)(nil); errors.As(err, &placed) {
		return err
	}
	return &Error{Span: s, Err: err}
}
