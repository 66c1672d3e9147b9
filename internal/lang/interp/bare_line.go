package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

// This file reads a line at the prompt that starts with no command word. It is an assignment, an
// expression, or a command that does not exist. Only classifyLine decides how a line is read. The
// later tests of its first word choose the message for a line that fails.

// bareExpression acts as find if it is a condition on entities, and otherwise as print.
var bareExpression = command{parse: parseBareExpression}

// bareAssignment acts as set.
var bareAssignment = command{name: "set", parse: parseBareAssignment, effect: effectMayEdit, nameOmitted: true}

// lineKind says how a line is to be read.
type lineKind int

const (
	// commandLine starts with the name of a command, or is in a place where it must.
	commandLine lineKind = iota
	// assignmentLine starts with "PATH =", or another assignment operator.
	assignmentLine
	// expressionLine starts with a word that is no command.
	expressionLine
	// softKeywordLine starts with a soft keyword. The names in the world decide what it is.
	softKeywordLine
)

// classifyLine returns the kind of the line that comes next, and reads nothing. cmd is the command
// that its first word names, or nil.
func (p *parser) classifyLine(cmd *command) lineKind {
	startsWithKeyword := (cmd != nil && !cmd.softKeyword) || p.Peek().Is("else")
	switch {
	case startsWithKeyword || !p.allowsBareExpression():
		return commandLine
	case p.blocks == 0 && p.atAssignment(): // "export edits" copies a block into a script, where set is required.
		return assignmentLine
	case cmd == nil:
		return expressionLine
	case p.Lookahead(func() { p.wholeBareExpression() }) == nil:
		return softKeywordLine
	}
	return commandLine
}

// atAssignment reports whether an expression and an assignment operator come next.
func (p *parser) atAssignment() bool {
	isAssignment := false
	_ = p.Lookahead(func() {
		p.ReadFile = nil // The files are opened when the line is parsed for good.
		p.Expr()
		isAssignment = p.Peek().IsAssignment()
	})
	return isAssignment
}

// wholeBareExpression reads an expression that takes up the rest of the line.
func (p *parser) wholeBareExpression() checker {
	check := parseBareExpression(p)
	p.End()
	return check
}

// parseBareAssignment reads a set command that lacks its first word. It refuses "health.hp = 5",
// which may be meant as a comparison, and would change every entity.
func parseBareAssignment(p *parser) checker {
	specs, where := p.setClauses()
	return func(c *compiler) (executor, error) {
		for _, spec := range specs {
			if spec.operator != "" || where != nil {
				continue
			}
			path, value := spec.path.Text(), summarize(spec.value.Text())
			compiled, err := c.Path(spec.path, query.WithSelf)
			switch {
			case errors.Is(err, query.ErrUnknownName) && names.Bare(path):
				return nil, spec.path.Errorf("unknown name %s; to make a variable, write let %[1]s = %s", path, value)
			case err == nil && compiled.ReadsSelf():
				return nil, spec.path.Errorf("this could be a comparison, or a change to every entity\n"+
					"to compare, write find %s == %s\nto change them all, write set %[1]s = %[2]s", path, value)
			}
		}
		return c.set(specs, where)
	}
}

func parseBareExpression(p *parser) checker {
	first := p.Peek()
	if p.looksLikeCommand(first) {
		p.unknownCommand(first)
	}
	q := &query.Query{Where: p.Filter()}
	p.orderAndLimit(q)

	return func(c *compiler) (executor, error) {
		text := q.Where.Text()
		program, err := c.Value(q.Where, query.WithSelf)
		switch {
		case err != nil && meantAsCommand(c, first, q.Where, err):
			return nil, first.Wrap(p.commands.unknown(first.Text()))
		case err != nil:
			return nil, err
		case program.ReadsSelf() && !program.IsCondition():
			return nil, q.Where.Errorf("%s is not a condition; to list its values, write select %[1]s", text)
		case program.ReadsSelf() || q.OrderBy != nil || q.Limit != nil || q.Offset != nil:
			return c.find(q)
		}
		return printExecutor(program), nil
	}
}

// looksLikeCommand reports whether a line starts with a name that no expression can go on from, as
// in "shwo @1". The name was then meant as a command.
func (p *parser) looksLikeCommand(first syntax.Token) bool {
	if first.Kind != syntax.Word || !names.Bare(first.Text()) {
		return false
	}
	isAlone := false
	err := p.Lookahead(func() {
		p.ReadFile = nil
		isAlone = p.Filter().Span == first.Span && !p.AtEnd() && !p.AtClause(orderAndLimitWords...)
	})
	second := p.After(first)
	if err != nil {
		// What follows another tool's command need not be an expression, as in "import /tmp/a.ecs".
		return names.Commands.Hint(first.Text()) != "" && !first.Touches(second) && !isIncomplete(err)
	}
	return isAlone && second.Kind != syntax.Punct
}

// meantAsCommand reports whether the first word of an expression, which failed to compile with err,
// was more likely meant as a command.
func meantAsCommand(c *compiler, first syntax.Token, e *syntax.Expr, err error) bool {
	failure, ok := errors.AsType[*syntax.Error](err)
	if !ok || failure.Span != first.Span || first.Kind != syntax.Word || c.knowsName(first) {
		return false
	}
	rest := strings.TrimPrefix(e.Text(), first.Text())
	if rest != "" && rest[0] != ' ' {
		return false // The word starts a path or a call.
	}
	return names.Commands.Hint(first.Text()) != "" || (rest == "" && errors.Is(err, query.ErrUnknownName))
}

// continuationWords start the clauses that a file may put on a line of their own.
var continuationWords = []string{"where", "group", "having", "order", "limit", "offset", "to", "from", "since", "until", "by"}

// unknownCommand fails with the most helpful message for a line that starts with t.
func (p *parser) unknownCommand(t syntax.Token) {
	_, isTypo := names.Nearest(t.Text(), p.commands.names())
	isKnownWord := names.Commands.Hint(t.Text()) != ""
	next := p.After(t)
	isClauseWord := slices.ContainsFunc(continuationWords, t.Is)
	hasAdviceAtPrompt := isKnownWord && p.prompt
	resemblesCommand := isTypo || isKnownWord
	// A symbol after the word makes the line an expression, unless it can start an argument, as in "shwo -1".
	symbolStartsArgument := resemblesCommand && !t.Touches(next)
	readsAsCommand := next.Kind != syntax.Punct || symbolStartsArgument
	switch {
	case t.Is("else"):
		p.Fail(t.Span, "else must follow the block of an if")
	case isClauseWord && !hasAdviceAtPrompt:
		p.Fail(t.Span, "%s is part of a command, and cannot start one; only in a file does it continue the line before", t.Text())
	case t.Kind == syntax.Word && readsAsCommand:
		p.Fail(t.Span, "%w", p.commands.unknown(t.Text()))
	}
	p.Fail(t.Span, "want a command; in a script or a system, put find or print before an expression, and set before an assignment")
}

// unknown returns the error for a word that is not a command.
func (table commandTable) unknown(word string) error {
	return withHelpPointer(names.Commands.Unknown(word, table.names()))
}

func withHelpPointer(err error) error { return fmt.Errorf("%w\ntype help to list the commands", err) }
