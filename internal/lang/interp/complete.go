package interp

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

const (
	// maxCandidates limits the suggestions in one reply.
	maxCandidates = 200
	// maxContext limits how many bytes before the cursor completion looks at.
	maxContext = 4096
)

// Complete suggests ways to finish the word at the end of text. It is a background read, because
// a prompt calls it for every key, and a command would make a sampled game take a new sample.
func (s *Session) Complete(ctx context.Context, text string) (message.Completion, error) {
	before, word := splitAtCursor(text[max(len(text)-maxContext, 0):])
	var matches []string
	var hints map[string]string
	err := s.view(core.Background(ctx), func(tx *journal.Tx) error {
		c := completer{commands: s.interp.commands, tx: tx, vars: s.vars.Visible(), actions: s.interp.actionNames()}
		candidates := c.enumValues(before)
		if candidates == nil {
			candidates = c.candidates(before, word)
		} else if before.endsWithOpenQuote() {
			word = `"` + word // An enum value is suggested with its quotes.
		}
		matches = withPrefix(candidates, word)
		hints = c.signatureHints(matches)
		return nil
	})
	return message.Completion{Start: len(text) - len(word), Candidates: matches, Hints: hints}, err
}

// withPrefix returns up to maxCandidates distinct candidates that start with prefix, in any
// letter case.
func withPrefix(candidates []string, prefix string) []string {
	prefix = strings.ToLower(prefix)
	var matches []string
	for _, candidate := range candidates {
		if len(matches) == maxCandidates {
			break
		}
		if strings.HasPrefix(strings.ToLower(candidate), prefix) && !slices.Contains(matches, candidate) {
			matches = append(matches, candidate)
		}
	}
	return matches
}

// completer lists what may follow some tokens, from the commands, the schema and the variables.
type completer struct {
	commands commandTable
	tx       *journal.Tx
	vars     map[string]query.Var
	actions  []string
}

// candidates returns everything that may stand where word is being typed.
func (c completer) candidates(before tokenList, word string) []string {
	if strings.HasPrefix(word, "@") {
		return mapStrings(c.tx.AllNames(), func(name string) string { return "@" + names.Quote(name) })
	}
	if path := before.pathBeforeDot(); path != nil {
		return c.members(c.typeOf(path))
	}
	if component, ok := before.unclosedLiteral(); ok {
		return c.members(c.typeOf([]string{component}))
	}
	// In a define command, a colon introduces a type, as in "define health { hp: int }".
	// So the names of types are suggested anywhere after the first colon.
	if before.contains(":") && before[0].Is("define") {
		return typeNames()
	}
	words := before.lastCommand().words()
	if len(words) == 0 {
		return slices.Concat(c.commands.names(), c.tables())
	}
	return c.arguments(words)
}

// arguments returns what may come next in a command, given the words of it so far.
func (c completer) arguments(words []tokenList) []string {
	cmd := c.commands.lookup(words[0].text())
	if cmd == nil {
		return c.expression()
	}
	args := words[1:]
	switch cmd.takes {
	case argCommand:
		if len(args) == 0 {
			return c.commands.names()
		}
		return c.arguments(args)
	case argHelpTopic:
		return c.commands.helpWords()
	case argFile:
		return nil
	case argProcedure:
		if len(args) == 0 {
			callable := append(c.definitions(journal.Procedure), c.actions...)
			return mapStrings(callable, func(name string) string { return name + "(" })
		}
	case argSystem:
		return c.systems()
	}
	if len(args) == 0 {
		return c.firstArgument(cmd)
	}
	return c.laterArgument(cmd, args)
}

// firstArgument returns what may follow the name of cmd.
func (c completer) firstArgument(cmd *command) []string {
	switch cmd.takes {
	case argDropKind:
		return droppable
	case argExportFormat:
		return exportable
	case argBreakpoint:
		return []string{"when", "on", "before"}
	case argDefinition, argComponentLiteral, argComponent:
		return slices.Concat(c.tables(), cmd.keywords())
	default:
		return slices.Concat(c.expression(), cmd.keywords())
	}
}

// wordsBeforeOperand are the operators and keywords that must be followed by an expression.
var wordsBeforeOperand = []string{
	"in", "not", "and", "or", "matches", "contains", "startswith", "endswith", "find", "select", "where", "by",
}

// laterArgument returns what may follow one or more arguments of cmd.
func (c completer) laterArgument(cmd *command, args []tokenList) []string {
	keywords := cmd.keywords()
	last := args[len(args)-1]
	lastText := strings.ToLower(last.text())
	takesComponents := cmd.takes == argComponentLiteral || cmd.takes == argComponent
	operandIsComplete := last.endsWithOperand() &&
		!slices.Contains(keywords, lastText) &&
		!slices.Contains(wordsBeforeOperand, lastText)

	switch {
	case lastText == "before", lastText == "after", lastText == "system":
		return c.systems()
	case cmd.takes == argDropKind && slices.Contains(journal.DefinitionKinds, journal.DefinitionKind(lastText)):
		return c.definitions(journal.DefinitionKind(lastText))
	case lastText == "like":
		return slices.Concat(c.definitions(journal.Prefab), c.expression())
	case cmd.takes == argExportFormat:
		return append(c.tables(), "to")
	case cmd.takes == argDefinition,
		cmd.takes == argDropKind,
		takesComponents && !slices.Concat(args...).expectsValue():
		return slices.Concat(c.tables(), keywords)
	case operandIsComplete && cmd.takes != argComponentLiteral:
		return keywords
	default:
		return slices.Concat(c.expression(), keywords)
	}
}

// keywords returns the words that the command's usage spells in lower case, such as "where".
func (cmd *command) keywords() []string {
	var keywords []string
	for _, t := range syntax.Scan(strings.Join(cmd.usage, " ")) {
		word := t.Text()
		// The "commands" in a usage stands for the body of a block.
		if t.Kind == syntax.Word && word == strings.ToLower(word) && word != cmd.name && word != "commands" {
			keywords = append(keywords, word)
		}
	}
	return keywords
}

// systems returns the names of the systems.
func (c completer) systems() []string {
	return mapStrings(c.tx.Meta.Systems, func(sys *journal.System) string { return names.Quote(sys.Name) })
}

// definitions returns the names of the functions, procedures or prefabs.
func (c completer) definitions(kind journal.DefinitionKind) []string {
	return mapStrings(c.tx.Meta.Definitions.Names(kind), names.Quote)
}

// tables returns the names of the components and resources that need no quotes.
func (c completer) tables() (all []string) {
	for _, t := range c.tx.Tables() {
		isQualified := t.Go != nil && t.Name == t.Go.String()
		if names.Bare(t.Name) || isQualified {
			all = append(all, t.Name)
		}
	}
	return all
}

// expression returns the names that can start an expression.
func (c completer) expression() []string {
	functions := slices.Concat(c.definitions(journal.Function), query.FunctionNames())
	calls := mapStrings(functions, func(name string) string { return name + "(" })
	return slices.Concat(c.tables(), slices.Sorted(maps.Keys(c.vars)), query.ValueNames(), calls)
}

// typeOf returns the type of a path, or nil if that is not known.
func (c completer) typeOf(path []string) *schema.Type {
	t := query.EntityType
	if v, ok := c.vars[path[0]]; ok {
		t = v.Type
		path = path[1:]
	} else if _, err := c.tx.Resolve(path[0]); err != nil {
		// The path starts with self, an @name or a loop's variable. Assume that it is an entity.
		path = path[1:]
	}
	for _, name := range path {
		if t == nil {
			break
		}
		t = c.memberType(t.Required(), name)
	}
	return t
}

// memberType returns the type of an entity's component or of a struct's field, or nil.
func (c completer) memberType(container *schema.Type, name string) *schema.Type {
	if container.Kind == schema.KindEntity {
		table, err := c.tx.Resolve(name)
		if err != nil {
			return nil
		}
		return table.Type
	}
	i, err := container.Field(name)
	if err != nil {
		return nil
	}
	return container.Fields[i].Type
}

// members returns the names that may follow a value of type t and a dot.
func (c completer) members(t *schema.Type) []string {
	if t == nil {
		return nil
	}
	switch t.Required().Kind {
	case schema.KindEntity:
		return slices.DeleteFunc(c.tables(), func(name string) bool { return c.tx.Table(name).Resource })
	case schema.KindStruct:
		return mapStrings(t.Required().Fields, func(f schema.Field) string { return names.Quote(f.Name) })
	default:
		return nil
	}
}

// enumValues returns the values of the enum that is being compared or assigned, or nil.
func (c completer) enumValues(before tokenList) []string {
	path := before.pathAwaitingValue()
	if path == nil {
		return nil
	}
	t := c.typeOf(path)
	if t == nil || t.Required().Kind != schema.KindEnum {
		return nil
	}
	return mapStrings(t.Required().Fields, func(f schema.Field) string { return strconv.Quote(f.Name) })
}
