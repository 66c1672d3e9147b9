package interp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/format/sheet"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
)

// This file is stage 1 of a command: parsing text into statements. It finds each command in the
// table, and leaves the arguments to that command's parse function.

// statement is one parsed command.
type statement struct {
	syntax.Span
	*command
	checker checker
	// fileUses lists the files that the statement asks the client to read or write.
	fileUses []FileUse
	// controlsTime is set if the statement, or one inside it, moves time or sets up the debugger.
	controlsTime bool
}

// parser reads the commands of one source. Its methods report an error by panicking through
// [syntax.Parser.Fail], and [syntax.Parse] recovers it.
type parser struct {
	*syntax.Parser
	*parseState
	file string
	// prompt is set if the text was typed, and not read from a file.
	prompt bool
	// word is the first word of the command being read.
	word syntax.Span
}

// parseState is the state that the parser of a request shares with those of the scripts it sources.
type parseState struct {
	commands commandTable
	open     Opener
	// meter limits the time and memory of the parse. It may be nil.
	meter *budget.Meter
	// readsFiles is set on a client, which checks every sourced script before any command runs.
	readsFiles bool
	// hasSentFiles is set where the commands will run, so open gives the files that came with the request.
	hasSentFiles bool

	// files is the stack of files being read, and included counts every file sourced so far.
	files    []string
	included int
	// blocks counts the enclosing blocks.
	blocks int
	// pastBlocks counts those of them that belong to an at command.
	pastBlocks int
	// loops counts the enclosing loops, within the innermost system or procedure.
	loops int
	// inside describes the enclosing transaction block, if any. It is one of the constants below.
	inside string

	// These fields grow as commands are read, so comparing them before and after a block shows
	// what the block contains.
	editCommands    int
	controlCommands int
	fileUses        []FileUse
	// commandNames has the name of every command that was read.
	commandNames []string

	warnings []message.Result
	// sheets holds the files that expressions read.
	sheets []*sheet.Sheet
}

// These constants name the blocks that run as one transaction, in the words that errors use.
const (
	inAtomic    = "atomic"
	inSystem    = "a system"
	inProcedure = "a procedure"
	inFunction  = "a function"
	inReload    = "a watched script, which is one transaction"
)

// parse parses a client's request within the client's budgets. It needs no lock.
func (s *Session) parse(ctx context.Context, req message.Request) ([]*statement, *parseState, error) {
	ctx, stopMeter := budget.Start(ctx, s.limits())
	defer stopMeter()
	state := &parseState{commands: s.interp.commands, open: sentSources(req), meter: budget.From(ctx), hasSentFiles: true}
	script, err := state.parseRequest(req)
	return script, state, err
}

// parseRequest parses the text of a request. A reload becomes a single statement.
func (state *parseState) parseRequest(req message.Request) ([]*statement, error) {
	src := &syntax.Source{File: req.File, Line: max(req.Line, 1), Text: req.Text}
	if req.Reload {
		return state.parseText(src, req.Script, (*parser).reloadScript)
	}
	return state.parseText(src, req.Script, (*parser).statements)
}

// parseText parses all of src with read. If isScript is set, the rules for files apply in place
// of those for the prompt.
func (state *parseState) parseText(src *syntax.Source, isScript bool, read func(*parser) []*statement) ([]*statement, error) {
	var script []*statement
	state.files = append(state.files, src.File)
	warnings, err := syntax.Parse(src, func(sp *syntax.Parser) {
		sp.Continued = isScript
		sp.Meter = state.meter
		p := &parser{Parser: sp, parseState: state, file: src.File, prompt: !isScript}
		sp.ReadFile = p.readSheet
		script = read(p)
		if p.Peek().Kind != syntax.EOF {
			p.Fail(p.Peek().Span, "unexpected }")
		}
	})
	state.files = state.files[:len(state.files)-1]
	for _, w := range warnings {
		state.warnings = append(state.warnings, message.Note{Text: w.Error(), Warning: true})
	}
	return script, err
}

// statements reads commands up to the end of the text or of a block.
func (p *parser) statements() []*statement {
	var script []*statement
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
func (p *parser) block() []*statement {
	var body []*statement
	p.Expect("{")
	p.blocks++
	p.Nested(func() {
		body = p.statements()
		p.Expect("}")
	})
	p.blocks--
	return body
}

// transactionBlock reads a block that runs as one transaction. The kind is inAtomic, inSystem or
// inProcedure.
func (p *parser) transactionBlock(kind string) []*statement {
	outer := p.inside
	outerLoops := p.loops
	if !p.inStoredBody() {
		p.inside = kind
	}
	if kind != inAtomic {
		p.loops = 0
	}
	body := p.block()
	p.loops = outerLoops
	p.inside = outer
	return body
}

// statement reads one command with its arguments.
func (p *parser) statement() *statement {
	start := p.Peek()
	p.word = start.Span
	filesBefore := len(p.fileUses)

	cmd := p.commandAt(start)
	switch p.classifyLine(cmd) {
	case commandLine:
		cmd = p.commandWord()
	case assignmentLine:
		cmd = &bareAssignment
	case expressionLine:
		cmd = &bareExpression
	case softKeywordLine:
		check := p.softKeywordChecker(cmd)
		files := slices.Clone(p.fileUses[filesBefore:])
		return &statement{Span: p.Since(start.Span), command: &bareExpression, checker: check, fileUses: files}
	}

	controlsBefore := p.controlCommands
	if cmd.effect == effectEdit || cmd.effect == effectMayEdit {
		p.editCommands++
	}
	if cmd.effect == effectControl || cmd.placement == outsideTransactions {
		p.controlCommands++
	}

	p.commandNames = append(p.commandNames, cmd.name)

	st := &statement{command: cmd}
	withUsage(cmd, func() { st.checker = cmd.parse(p) })
	st.Span = p.Since(start.Span)
	st.fileUses = slices.Clone(p.fileUses[filesBefore:])
	st.controlsTime = p.controlCommands > controlsBefore
	return st
}

// commandWord reads the first word of a command, and checks that the command is allowed here.
func (p *parser) commandWord() *command {
	word := p.Peek()
	cmd := p.commandAt(word)
	switch {
	case cmd == nil:
		p.unknownCommand(word)
	case cmd.placement == topLevel && p.blocks > p.pastBlocks:
		p.Fail(word.Span, "%s cannot be used inside a block", cmd.name)
	case cmd.placement == outsideTransactions && p.inside != "",
		cmd.placement != anywhere && p.inStoredBody():
		p.Fail(word.Span, "%s cannot be used inside %s", cmd.name, p.inside)
	}
	p.requireFitForPast(cmd, word.Span)
	p.Next()
	return cmd
}

// allowsBareExpression reports whether an expression alone is a command here. It never is in a
// stored body, which must parse the same wherever it was written.
func (p *parser) allowsBareExpression() bool { return p.prompt && !p.inStoredBody() }

// inStoredBody reports whether the parser is inside something that the world stores as source.
func (p *parser) inStoredBody() bool {
	return p.inside == inSystem || p.inside == inProcedure || p.inside == inFunction
}

// commandAt returns the command that t starts, or nil if t starts an expression.
func (p *parser) commandAt(t syntax.Token) *command {
	if t.Is("?") && p.allowsBareExpression() {
		return p.commands.lookup("help")
	}
	if t.Kind != syntax.Word {
		return nil
	}
	if p.atLoopBreak(t) {
		return &loopBreak
	}
	// A component may share a command's name, and count and name are also functions.
	rest := t.Src.Text[t.To:]
	isPath := strings.HasPrefix(rest, ".")
	isCall := strings.HasPrefix(rest, "(") && (t.Text() == "count" || t.Text() == "name")
	isCountStar := t.Is("count") && strings.HasPrefix(rest, "(*)")
	if p.allowsBareExpression() && (isPath || isCall || isCountStar) {
		return nil
	}
	return p.commands.lookup(t.Text())
}

// withUsage calls read. If read fails because the command has the wrong form, withUsage adds the
// usage of cmd to the error.
func withUsage(cmd *command, read func()) {
	defer func() {
		r := recover()
		if failure, ok := r.(*syntax.Error); ok && failure.Misshapen {
			failure.Misshapen = false // This keeps an enclosing command from adding its usage too.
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
