package interp

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/lang/protocol"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/schema"
)

var exportable = []string{"go", "ts", "jsonschema", "edits"}

func parseExport(p *parser) planner {
	if !slices.ContainsFunc(exportable, p.Peek().Is) {
		p.Want("go, ts, jsonschema or edits")
	}
	generate := codegen.Languages[strings.ToLower(p.Next().Text())]
	var chosen []syntax.Name
	if generate != nil && !p.AtEnd() && !p.AtClause("to") {
		chosen = p.nameList("a component")
	}
	var f syntax.File
	force := false
	if p.Clause("to") {
		f = p.File()
		force = p.Clause("force")
	}
	p.fileUses = append(p.fileUses, FileUse{f, ForExport, force})
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func(r *runner) error {
			out := protocol.Export{Force: force, Edits: generate == nil}
			definitions, err := r.exported(chosen)
			if err == nil {
				out.Path, err = name()
			}
			if err != nil {
				return err
			}
			var warnings []string
			if out.Edits {
				out.Text, warnings = r.loggedEdits().script()
			} else {
				out.Text, warnings = generate(definitions)
			}
			for _, w := range warnings {
				r.warn("%s", w)
			}
			r.emit(out)
			return nil
		}, err
	}
}

// exported returns the definitions of the named components and resources, or of all.
func (r *runner) exported(chosen []syntax.Name) (all []*schema.Component, err error) {
	var tables []*journal.Table
	for _, name := range chosen {
		t, err := r.tx().Resolve(name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		tables = append(tables, t)
	}
	for _, t := range r.tx().Tables() {
		if chosen == nil || slices.Contains(tables, t) {
			all = append(all, &schema.Component{Name: t.Name, Type: r.exportType(t.Type), Default: r.env.Export(t.Default), Resource: t.Resource})
		}
	}
	return all, nil
}

// loggedEdits returns the edits that earlier clients handed over, and then this one's.
func (r *runner) loggedEdits() *editLog {
	all := &editLog{}
	for _, l := range []*undoList{&r.interp.inherited, &r.session.undo} {
		l.dropRewound()
		all.add(l.log.edits...)
		all.dropped += l.log.dropped
	}
	return all
}
