package prompt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
)

var (
	constants = strings.Fields("true false nil self outer NaN Inf")
	keywords  = strings.Fields(`where to from like as order group by having limit offset asc desc force since when on
		before after every always parallel reads writes resource in not and or else`)
)

// Highlight colours one line of a command, which may be unfinished.
func Highlight(line string) ui.Line {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return ui.Muted.Text(line)
	}
	return highlight(line, commandStyle)
}

// HighlightValue colours one line of an expression or a result. It marks no commands or keywords.
func HighlightValue(line string) ui.Line {
	// The lexer takes a leading # for the start of a comment, which in a value it is not.
	rest := strings.TrimLeft(line, "# \t")
	prefix := line[:len(line)-len(rest)]
	return append(ui.Plain.Text(prefix), highlight(rest, valueStyle)...)
}

// A styleFunc chooses the style of tokens[i], which is a token of line.
type styleFunc func(line string, tokens []syntax.Token, i int) ui.Style

func highlight(line string, styleOf styleFunc) ui.Line {
	var out ui.Line
	tokens := syntax.Scan(line)
	end := 0 // of the previous token
	for i, token := range tokens {
		out = append(out, ui.Plain.Text(line[end:token.From])...)
		out = append(out, ui.Text(styleOf(line, tokens, i), token.Text())...)
		end = token.To
	}
	return append(out, ui.Plain.Text(line[end:])...)
}

// valueStyle colours literals and comments.
func valueStyle(_ string, tokens []syntax.Token, i int) ui.Style {
	switch token := tokens[i]; {
	case token.Kind == syntax.Comment:
		return ui.Style{Fg: ui.Muted}
	case token.Kind == syntax.Entity:
		return ui.Style{Fg: ui.Cyan}
	case token.Kind == syntax.String:
		return ui.Style{Fg: ui.Green}
	case token.Kind == syntax.Number, slices.Contains(constants, token.Text()):
		return ui.Style{Fg: ui.Orange}
	}
	return ui.Style{}
}

// commandStyle colours the names of commands and their keywords, as well as literals and comments.
func commandStyle(line string, tokens []syntax.Token, i int) ui.Style {
	if style := valueStyle(line, tokens, i); style != (ui.Style{}) {
		return style
	}
	switch {
	case startsStatement(tokens, i) && looksLikeCommand(tokens[i:]):
		return ui.Style{Fg: ui.Accent, Bold: true}
	case slices.Contains(keywords, tokens[i].Text()) && !isFieldName(line, tokens[i]):
		return ui.Style{Fg: ui.Magenta}
	}
	return ui.Style{}
}

// startsStatement reports whether tokens[i] is first on its line, or follows a semicolon or the
// start of a block. A space before the { tells a block from a component, such as health{hp: 1}.
func startsStatement(tokens []syntax.Token, i int) bool {
	if i == 0 || tokens[i-1].Is(";") {
		return true
	}
	brace := tokens[i-1]
	touchesPrevious := brace.From == 0 || (i >= 2 && tokens[i-2].Touches(brace))
	return brace.Is("{") && !touchesPrevious
}

// looksLikeCommand reports whether the first token of a statement looks like a command's name,
// which has only letters. A word that an operator, a dot or a bracket follows starts an expression.
func looksLikeCommand(statement []syntax.Token) bool {
	word := statement[0]
	if strings.ContainsFunc(word.Text(), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		return false
	}
	if len(statement) == 1 || statement[1].Is(";") {
		return true
	}
	next := statement[1]
	isOperator := next.Kind == syntax.Punct && strings.ContainsAny(next.Text()[:1], "-+*/<>=&|")
	return !word.Touches(next) && !isOperator
}

// isFieldName reports whether a word comes right after a dot or right before a colon.
func isFieldName(line string, word syntax.Token) bool {
	return strings.HasSuffix(line[:word.From], ".") || strings.HasPrefix(line[word.To:], ":")
}

// Underline returns line, which is the highlighted form of text, with the faulty part of an error
// underlined in red.
func Underline(line ui.Line, text string, err *repl.Error) ui.Line {
	// The error counts runes, but the line is cut by cells.
	runes := []rune(text)
	from := min(max(err.Column-1, 0), len(runes))
	to := min(from+err.Length, len(runes))
	start := ui.Plain.Text(string(runes[:from])).Width()
	end := start + max(ui.Plain.Text(string(runes[from:to])).Width(), 1)

	line = ui.Join(line, ui.Space(1)) // An error at the end of the text underlines this space.
	faulty := line.Cut(start, end).With(func(s *ui.Style) {
		s.Fg = ui.Red
		s.Underline = true
	})
	return ui.Join(line.Cut(0, start), faulty, line.Cut(end, line.Width()))
}
