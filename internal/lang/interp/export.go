package interp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

// exportable lists the words that may follow export.
var exportable = []string{"go", "ts", "jsonschema", "edits", "watches"}

// exportCommand is a parsed export command. It only produces text; the client writes the file.
type exportCommand struct {
	format     string        // one of exportable
	components []syntax.Name // nil for all components and resources
	force      bool
}

func parseExport(p *parser) checker {
	if !slices.ContainsFunc(exportable, p.Peek().Is) {
		p.Want("go, ts, jsonschema, edits or watches")
	}
	cmd := exportCommand{format: strings.ToLower(p.Next().Text())}
	if cmd.format != "edits" && cmd.format != "watches" && !p.AtEnd() && !p.AtClause("to") {
		cmd.components = p.nameList("a component")
	}
	var file syntax.File
	if p.Clause("to") {
		file = p.File()
		cmd.force = p.Clause("force")
	}
	p.fileUses = append(p.fileUses, FileUse{file, ForExport, cmd.force})

	return func(c *compiler) (executor, error) {
		evalPath, err := c.fileName(file)
		if err != nil {
			return nil, err
		}
		return func(r *runner) error { return r.export(cmd, evalPath) }, nil
	}
}

func (r *runner) export(cmd exportCommand, evalPath func() (string, error)) error {
	definitions, err := r.exportDefinitions(cmd.components)
	if err != nil {
		return err
	}
	path, err := evalPath()
	if err != nil {
		return err
	}

	if cmd.format == "watches" && path != "" && !strings.EqualFold(filepath.Ext(path), ".csv") {
		return fmt.Errorf("watches are exported as CSV, so the name %s must end in .csv", path)
	}

	out := message.Export{Path: path, Force: cmd.force, Edits: cmd.format == "edits"}
	var warnings []string
	switch cmd.format {
	case "edits":
		out.Text, warnings = r.loggedEdits().script()
	case "watches":
		out.Text = r.watchesAsCSV()
	default:
		out.Text, warnings = codegen.For(cmd.format, r.world.State().Language)(definitions)
	}
	for _, warning := range warnings {
		r.warn("%s", warning)
	}
	r.emit(out)
	return nil
}

// exportDefinitions returns the definitions of the chosen components and resources, in the order of
// the schema. If chosen is nil, it returns them all.
func (r *runner) exportDefinitions(chosen []syntax.Name) ([]*schema.Component, error) {
	tables, err := resolveTables(r.tx(), chosen)
	if err != nil {
		return nil, err
	}
	var definitions []*schema.Component
	for _, t := range r.tx().Tables() {
		if chosen == nil || slices.Contains(tables, t) {
			definitions = append(definitions, &schema.Component{
				Name:     t.Name,
				Type:     r.exportType(t.Type),
				Default:  r.env.Export(t.Default),
				Resource: t.Resource,
			})
		}
	}
	return definitions, nil
}

// resolveTables returns the component or resource that each name refers to.
func resolveTables(tx *journal.Tx, list []syntax.Name) ([]*journal.Table, error) {
	var tables []*journal.Table
	for _, name := range list {
		t, err := tx.Resolve(name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// loggedEdits returns the edits that earlier sessions left to the world, followed by those of this
// session.
func (r *runner) loggedEdits() *editLog {
	all := &editLog{}
	for _, l := range []*undoList{&r.interp.inherited, &r.session.undo} {
		l.dropRewound()
		all.add(l.log.edits...)
		all.dropped += l.log.dropped
	}
	return all
}
