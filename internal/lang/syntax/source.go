// Package syntax is the lexer and the parsing toolkit of the command language.
//
// It has no grammar of commands: each command reads its own arguments by calling the methods of a
// [Parser]. For an expression, the parser finds where it ends and then hands it to the expr-lang/expr
// library, called expr here. Package query checks and evaluates the resulting tree.
//
// [Scan] runs the same lexer on unfinished text, for highlighting and completion. Every token and
// [Error] carries a [Span], so that a message can point at the text that it is about.
package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Source is the text of some commands, and where it came from.
type Source struct {
	File string // empty if the text is not from a file
	Line int    // the number of its first line
	Text string

	lineStarts []int // the byte offset at which each line starts
	// expansion is set if this is the copy of a definition that was made for one call.
	expansion *expansion
}

func (s *Source) indexLines() {
	s.lineStarts = []int{0}
	for line := range strings.Lines(s.Text) {
		if strings.HasSuffix(line, "\n") {
			s.lineStarts = append(s.lineStarts, s.lineStarts[len(s.lineStarts)-1]+len(line))
		}
	}
}

// Span is a range of a source, from the byte offset From up to but not including To.
type Span struct {
	Src      *Source
	From, To int
}

// Text returns the text of s.
func (s Span) Text() string { return s.Src.Text[s.From:s.To] }

// Position returns the line and column where s starts, how much of that line s covers (at least 1),
// and the text of the line. The column counts from 1. The column and length are in characters.
func (s Span) Position() (line, column, length int, text string) {
	all := s.Src.Text
	next, _ := slices.BinarySearch(s.Src.lineStarts, s.From+1)
	start := s.Src.lineStarts[next-1]
	text, _, _ = strings.Cut(all[start:], "\n")
	line = s.Src.Line + next - 1
	length = utf8.RuneCountInString(all[s.From:min(s.To, start+len(text))])
	return line, utf8.RuneCountInString(all[start:s.From]) + 1, max(length, 1), text
}

// AsSource returns the text of s as a source of its own, padded so that lines and columns stay the
// same.
func (s Span) AsSource() Source {
	line, column, _, _ := s.Position()
	return Source{File: s.Src.File, Line: line, Text: strings.Repeat(" ", column-1) + s.Text()}
}

// Nowhere returns an empty span, for a check that no command's text asked for.
func Nowhere() Span {
	src := &Source{}
	src.indexLines()
	return Span{Src: src}
}
