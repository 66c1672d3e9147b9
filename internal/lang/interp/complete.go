package interp

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// argument is a kind of thing that a command takes.
type argument uint8

const (
	anExpression argument = iota
	aLiteral
	aType
	aComponent
	aSystem
	aCommand
	aTopic
	aDroppable
	aBreak
	anExportable
	aFile
)

const (
	maxCandidates = 200
	// maxContext is how much of the text before the cursor completion looks at.
	maxContext = 4096
)

// Completion reads text that is not finished, so it goes by patterns and not by the parser.
const wordPattern = `[\pL\d_$]+`

var (
	partialWord  = regexp.MustCompile(`(@"[^"]*|@?[\pL\d_$]*)$`)
	commandStart = regexp.MustCompile(`(?s)^.*(;|\n|\s\{|\belse\s)`)
	pathBefore   = regexp.MustCompile(`(@?` + wordPattern + `(?:\.` + wordPattern + `)*)\.$`)
	literalOpen  = regexp.MustCompile(`(` + wordPattern + `)\{(?:[^{}]*,)?\s*$`)
	enumCompared = regexp.MustCompile(`(@?` + wordPattern + `(?:\.` + wordPattern + `)*)\s*(?:[=!]?=|in\s*\[(?:[^\]]*,)?)\s*"?$`)
	enumInField  = regexp.MustCompile(`(` + wordPattern + `)\{(?:[^{}]*,)?\s*(` + wordPattern + `)\s*:\s*"?$`)
	valueOpen    = regexp.MustCompile(`(?i)\b(where|to|from)\b|\blike$|[{(][^})]*$`)
	operandEnd   = regexp.MustCompile(`[\pL\d_)\]"]$`)
	wordOperator = regexp.MustCompile(`^(in|not|and|or|matches|contains|startswith|endswith|find|select|where|by)$`)
	usageWord    = regexp.MustCompile(`\b[a-z]+\b`)
)

func (s *Session) Complete(ctx context.Context, text string) (out protocol.Completion, err error) {
	tail := text[max(len(text)-maxContext, 0):]
	word := partialWord.FindString(tail)
	before := tail[:len(tail)-len(word)]
	err = s.view(ctx, func(tx *journal.Tx) error {
		c := completer{tx, s.vars.Visible()}
		candidates := c.enumValues(before)
		if candidates == nil {
			candidates = c.candidates(before, word)
		} else if strings.HasSuffix(before, `"`) {
			word = `"` + word
		}
		for _, candidate := range candidates {
			if len(out.Candidates) < maxCandidates && strings.HasPrefix(strings.ToLower(candidate), strings.ToLower(word)) &&
				!slices.Contains(out.Candidates, candidate) {
				out.Candidates = append(out.Candidates, candidate)
			}
		}
		return nil
	})
	out.Start = len(text) - len(word)
	return out, err
}

type completer struct {
	tx   *journal.Tx
	vars map[string]query.Var
}

func (c completer) candidates(before, word string) []string {
	if strings.HasPrefix(word, "@") {
		return mapStrings(c.tx.AllNames(), func(name string) string { return "@" + names.Quote(name) })
	}
	if m := pathBefore.FindStringSubmatch(before); m != nil {
		return c.members(c.typeOf(m[1]))
	}
	if m := literalOpen.FindStringSubmatch(before); m != nil {
		return c.members(c.typeOf(m[1]))
	}
	if strings.Contains(before, ":") && strings.HasPrefix(strings.ToLower(strings.TrimSpace(before)), "define") {
		return typeNames()
	}
	words := strings.Fields(commandStart.ReplaceAllString(before, ""))
	if len(words) == 0 {
		return slices.Concat(allCommands.names(), c.tables())
	}
	return c.arguments(words)
}

func (c completer) arguments(words []string) []string {
	cmd, last := allCommands.lookup(words[0]), strings.ToLower(words[len(words)-1])
	if cmd == nil {
		return c.expression()
	}
	clauses := slices.DeleteFunc(usageWord.FindAllString(strings.Join(cmd.usage, " "), -1), func(w string) bool {
		return w == cmd.name || w == "commands"
	})
	switch {
	case cmd.takes == aCommand && len(words) > 1:
		return c.arguments(words[1:])
	case cmd.takes == aCommand:
		return allCommands.names()
	case cmd.takes == aTopic:
		return allCommands.helpWords()
	case cmd.takes == aFile:
		return nil
	case cmd.takes == aSystem, len(words) > 1 && (last == "before" || last == "after" || last == "system"):
		return mapStrings(c.tx.Meta.Systems, func(sys *journal.System) string { return names.Quote(sys.Name) })
	case cmd.takes == aDroppable && len(words) == 1:
		return droppable
	case cmd.takes == anExportable && len(words) == 1:
		return exportable
	case cmd.takes == anExportable:
		return append(c.tables(), "to")
	case cmd.takes == aBreak && len(words) == 1:
		return []string{"when", "on", "before"}
	case cmd.takes == aType, cmd.takes == aDroppable, (cmd.takes == aLiteral || cmd.takes == aComponent) && !valueOpen.MatchString(strings.Join(words, " ")):
		return slices.Concat(c.tables(), clauses)
	case len(words) > 1 && cmd.takes != aLiteral && operandEnd.MatchString(last) && !slices.Contains(clauses, last) && !wordOperator.MatchString(last):
		return clauses
	}
	return slices.Concat(c.expression(), clauses)
}

func (c completer) tables() []string {
	return slices.DeleteFunc(c.tx.TableNames(), func(name string) bool { return !names.Bare(name) })
}

func (c completer) expression() []string {
	calls := mapStrings(query.FunctionNames(), func(name string) string { return name + "(" })
	return slices.Concat(c.tables(), slices.Sorted(maps.Keys(c.vars)), query.ValueNames(), calls)
}

// typeOf returns the type of a path of plain names, or nil.
func (c completer) typeOf(path string) *schema.Type {
	steps := strings.Split(path, ".")
	t := query.EntityType
	if v, ok := c.vars[steps[0]]; ok {
		t, steps = v.Type, steps[1:]
	} else if _, err := c.tx.Resolve(steps[0]); err != nil {
		steps = steps[1:] // self, an @name, or a loop's variable
	}
	for i := 0; i < len(steps) && t != nil; i++ {
		container := t.Required()
		t = nil
		if container.Kind == schema.KindEntity {
			if table, err := c.tx.Resolve(steps[i]); err == nil {
				t = table.Type
			}
		} else if at, err := container.Field(steps[i]); err == nil {
			t = container.Fields[at].Type
		}
	}
	return t
}

func (c completer) members(t *schema.Type) []string {
	switch {
	case t == nil:
	case t.Required().Kind == schema.KindEntity:
		return slices.DeleteFunc(c.tables(), func(name string) bool { return c.tx.Table(name).Resource })
	case t.Required().Kind == schema.KindStruct:
		return mapStrings(t.Required().Fields, func(f schema.Field) string { return names.Quote(f.Name) })
	}
	return nil
}

// enumValues returns the values of the enum that is being compared or assigned, if one is.
func (c completer) enumValues(before string) []string {
	var t *schema.Type
	if m := enumCompared.FindStringSubmatch(before); m != nil {
		t = c.typeOf(m[1])
	} else if m := enumInField.FindStringSubmatch(before); m != nil {
		t = c.typeOf(m[1] + "." + m[2])
	}
	if t == nil || t.Required().Kind != schema.KindEnum {
		return nil
	}
	return mapStrings(t.Required().Fields, func(f schema.Field) string { return strconv.Quote(f.Name) })
}
