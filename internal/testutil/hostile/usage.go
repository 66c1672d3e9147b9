package hostile

import (
	"regexp"
	"strings"
)

// A pattern is a parsed part of a usage line, such as "set PATH = E, … [where COND]".
type pattern struct {
	// word is a keyword, a symbol or a placeholder. It is empty for a group.
	word string
	// choices has the alternatives of a group.
	choices  [][]pattern
	optional bool
	// repeats is set if the pattern is followed by "…". separator then stands between the repeats.
	repeats   bool
	separator string
}

var usageToken = regexp.MustCompile(`\{ commands \}|@?[\pL_]+|, …|\+=|\S`)

// parameterList matches brackets that touch a word, as in NAME(PARAMETER, …). They are part of the
// command, where other brackets only group alternatives.
var parameterList = regexp.MustCompile(`(\pL)\(([^()]*)\)`)

// These stand for literal brackets while a usage line is expanded.
const (
	literalOpen  = "⟨"
	literalClose = "⟩"
)

// parseUsage parses one usage line.
func parseUsage(usage string) []pattern {
	usage = parameterList.ReplaceAllString(usage, "${1}"+literalOpen+"(${2})"+literalClose)
	tokens := usageToken.FindAllString(usage, -1)
	return parseChoices(&tokens)[0]
}

// parseChoices consumes alternatives, up to and including a closing bracket.
func parseChoices(tokens *[]string) [][]pattern {
	choices := [][]pattern{nil}
	for len(*tokens) > 0 {
		token := (*tokens)[0]
		*tokens = (*tokens)[1:]
		sequence := &choices[len(choices)-1]
		switch token {
		case ")", "]":
			return choices
		case "|":
			choices = append(choices, nil)
		case "(", "[":
			*sequence = append(*sequence, pattern{choices: parseChoices(tokens), optional: token == "["})
		case "…", ", …":
			*sequence = markRepeat(*sequence, strings.TrimSuffix(token, "…"))
		default:
			*sequence = append(*sequence, pattern{word: token})
		}
	}
	return choices
}

// markRepeat applies "…" to the end of a sequence. After a keyword, "…" stands for that command's
// own arguments. Otherwise it repeats everything since the last keyword.
func markRepeat(sequence []pattern, separator string) []pattern {
	start := len(sequence)
	for start > 0 && !isKeyword(sequence[start-1].word) {
		start--
		if separator == "" {
			break
		}
	}
	if start == len(sequence) {
		return append(sequence, pattern{word: "E"})
	}
	repeated := append([]pattern(nil), sequence[start:]...)
	return append(sequence[:start], pattern{choices: [][]pattern{repeated}, repeats: true, separator: separator})
}

func isKeyword(word string) bool { return word != "" && word[0] >= 'a' && word[0] <= 'z' }
