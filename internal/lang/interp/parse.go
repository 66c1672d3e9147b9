package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
)

// statement is one parsed command.
type statement struct {
	syntax.Span
	planner planner
	*command
	fileUses     []FileUse
	controlsTime bool // it has a command in it that moves time or sets up the debugger
}

// planner checks a parsed command against the schema, and returns how to run it.
// That is done when the command is reached, and again if the schema has changed.
type planner func(c *compiler) (plan, error)

// plan runs a command, inside its transaction.
type plan func(r *runner) error

// Opener returns the script that "source path" means in the file from.
type Opener func(from, path string) (protocol.Source, error)

// parser reads the commands of one source.
type parser struct {
	*syntax.Parser
	*parseState
	file   string
	prompt bool        // the text was typed, and is not a file
	word   syntax.Span // of the command being read
}

// parseState is shared with the parsers of the scripts that a source includes.
type parseState struct {
	commands commandTable
	open     Opener
	// readsFiles is set on a client, which checks every script before any command runs.
	readsFiles      bool
	editCommands    int      // how many commands so far may edit
	controlCommands int      // and how many direct
	reloading       bool     // the next source is one command
	files           []string // those being read
	included        int
	fileUses        []FileUse
	blocks          int
	inside          string // "atomic" or "a system", if in one
	warnings        []protocol.Result
}

func (state *parseState) request(req protocol.Request) ([]*statement, error) {
	state.reloading = req.Reload
	return state.parse(&syntax.Source{File: req.File, Line: max(req.Line, 1), Text: req.Text}, req.Script, !req.Script)
}

// sentSources returns an Opener for the scripts that came with a request.
func sentSources(req protocol.Request) Opener {
	return func(from, path string) (protocol.Source, error) {
		for _, src := range req.Sources {
			if src.From == from && src.Path == path {
				return src, nil
			}
		}
		return protocol.Source{}, fmt.Errorf("%s did not come with the request, and a world opens no file for a client", path)
	}
}

func (state *parseState) parse(src *syntax.Source, continued, prompt bool) (script []*statement, err error) {
	state.files = append(state.files, src.File)
	warnings, err := syntax.Parse(src, func(sp *syntax.Parser) {
		sp.Continued = continued
		p := &parser{Parser: sp, parseState: state, file: src.File, prompt: prompt}
		if state.reloading {
			state.reloading = false
			script = []*statement{p.reload()}
		} else {
			script = p.lines()
		}
		if p.Peek().Kind != syntax.EOF {
			p.Fail(p.Peek().Span, "unexpected }")
		}
	})
	state.files = state.files[:len(state.files)-1]
	for _, w := range warnings {
		state.warnings = append(state.warnings, protocol.Note{Text: w.Error(), Warning: true})
	}
	return script, err
}

// lines reads commands up to the end of the text or of a block.
func (p *parser) lines() (script []*statement) {
	for {
		switch t := p.Peek(); {
		case t.Kind == syntax.EOF || t.Is("}"):
			return script
		case t.Kind == syntax.Newline || t.Is(";"):
			p.Next()
		default:
			st := p.statement()
			script = append(script, st)
			withUsage(st.command, p.End)
		}
	}
}

// block reads commands between braces.
func (p *parser) block() (body []*statement) {
	p.Expect("{")
	p.blocks++
	p.Nested(func() {
		body = p.lines()
		p.Expect("}")
	})
	p.blocks--
	return body
}

// transactionBlock is block for one that runs as a single transaction.
func (p *parser) transactionBlock(what string) []*statement {
	outer := p.inside
	if outer != inSystem {
		p.inside = what
	}
	body := p.block()
	p.inside = outer
	return body
}

const (
	inAtomic = "atomic"
	inSystem = "a system"
	inReload = "a watched script, which is one transaction"
)

func (p *parser) statement() *statement {
	start := p.Peek()
	cmd := p.commandAt(start)
	switch {
	case cmd == nil && (!p.allowsBareExpression() || start.Is("else")):
		p.unknownCommand(start)
	case cmd == nil:
		cmd = &bareExpression
	case cmd.placement == topLevel && p.blocks > 0:
		p.Fail(start.Span, "%s can stand only at the top level, not in a block", cmd.name)
	case cmd.placement == outsideTransactions && p.inside != "", cmd.placement != anywhere && p.inside == inSystem:
		p.Fail(start.Span, "%s cannot be used inside %s", cmd.name, p.inside)
	default:
		p.Next()
	}
	if cmd.effect == effectEdit || cmd.effect == effectMayEdit {
		p.editCommands++
	}
	p.word = start.Span
	uses, directions := len(p.fileUses), p.controlCommands
	if cmd.effect == effectControl || cmd.placement == outsideTransactions {
		p.controlCommands++
	}
	var prepare planner
	withUsage(cmd, func() { prepare = cmd.parse(p) })
	return &statement{p.Since(start.Span), prepare, cmd, slices.Clone(p.fileUses[uses:]), p.controlCommands > directions}
}

// withUsage calls read, and adds the forms of cmd to an error in the shape of it.
func withUsage(cmd *command, read func()) {
	defer func() {
		r := recover()
		if failure, ok := r.(*syntax.Error); ok && failure.Misshapen {
			failure.Misshapen = false
			if cmd.usage != nil {
				failure.Err = fmt.Errorf("%w\nusage: %s", failure.Err, strings.Join(cmd.usage, "\n       "))
			}
			if cmd.related != "" {
				failure.Err = fmt.Errorf("%w\n%s", failure.Err, cmd.related)
			}
		}
		if r != nil {
			panic(r)
		}
	}()
	read()
}

// allowsBareExpression reports whether an expression alone is a command. A system is kept as
// source, and must read the same wherever it was written.
func (p *parser) allowsBareExpression() bool { return p.prompt && p.inside != inSystem }

// commandAt returns the command that t starts, or nil if it starts an expression.
func (p *parser) commandAt(t syntax.Token) *command {
	cmd := p.commands.lookup(t.Text())
	if t.Kind != syntax.Word || cmd == nil {
		return nil
	}
	rest := t.Src.Text[t.To:]
	if p.allowsBareExpression() && (strings.HasPrefix(rest, ".") || (strings.HasPrefix(rest, "(") && (t.Text() == "count" || t.Text() == "name"))) {
		return nil
	}
	return cmd
}

func (p *parser) unknownCommand(t syntax.Token) {
	_, near := names.Nearest(t.Text(), p.commands.names())
	switch next := p.After(t); {
	case t.Is("else"):
		p.Fail(t.Span, "else must follow the block of an if")
	case slices.ContainsFunc([]string{"where", "group", "having", "order", "limit", "offset", "to", "from"}, t.Is):
		p.Fail(t.Span, "%s is part of a command, and cannot start one; only in a file does it continue the line before", t.Text())
	case t.Kind == syntax.Word && (near || names.SyntaxHint(t.Text()) != "" || next.Kind != syntax.Punct):
		p.Fail(t.Span, "%w", names.Unknown("command", t.Text(), p.commands.names()))
	}
	p.Fail(t.Span, "want a command; in a script or a system, an expression needs find or print before it, and an assignment set")
}

// target is the entities that a command applies to: an expression, or a condition.
type target struct{ entity, where *syntax.Expr }

// target reads "(word ENTITY | where COND)". An empty word is left out.
func (p *parser) target(word string) target {
	switch {
	case p.Clause("where"):
		return target{where: p.Expr()}
	case word == "" && p.AtEnd():
		p.Want("an entity, or where and a condition")
	case word != "" && !p.Clause(word):
		p.Want(word + " and an entity, or where and a condition")
	}
	return target{entity: p.Expr()}
}

// optionalClause reads the expression after a clause word, if that comes next.
func (p *parser) optionalClause(word string) *syntax.Expr {
	if p.Clause(word) {
		return p.Expr()
	}
	return nil
}

// nameList reads names with commas between them.
func (p *parser) nameList(what string) (list []syntax.Name) {
	for ok := true; ok; ok = p.Comma() {
		list = append(list, p.Name(what))
	}
	return list
}

// variable reads the name of a new variable.
func (p *parser) variable() string {
	name := p.Name("the name of a variable")
	if !names.Bare(name.Value) || name.Value == "self" {
		p.Fail(name.Span, "%s cannot be the name of a variable", name.Text())
	}
	return name.Value
}

// errorMessage returns the message of err without its place.
func errorMessage(err error) string {
	if placed, ok := errors.AsType[*syntax.Error](err); ok {
		err = placed.Err
	}
	return err.Error()
}

// ClientError gives an error that has a place the form that clients see.
func ClientError(err error) error {
	placed, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	} else if errors.Is(placed.Err, core.ErrDisconnected) {
		return placed.Err
	}
	out := &protocol.Error{Message: placed.Err.Error(), File: placed.Src.File}
	if failure, ok := err.(*core.Failure); ok { //nolint:errorlint // inside placed, it has named the system already
		out.Message = (&core.Failure{System: failure.System, Err: placed.Err}).Error()
	}
	_, out.Forceable = errors.AsType[forceableError](err)
	out.Line, out.Column, out.Length, out.Text = placed.Position()
	return out
}
