package repl

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codegen"
	"github.com/ecsctl/ecsctl/internal/format/textfile"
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
	p.uses = append(p.uses, fileUse{f, exports, force})
	return func(c *compiler) (plan, error) {
		name, err := c.fileName(f)
		return func() error {
			out := Export{Force: force, Edits: generate == nil}
			definitions, err := c.exported(chosen)
			if err == nil {
				out.Path, err = name()
			}
			if err != nil {
				return err
			}
			var warnings []string
			if out.Edits {
				out.Text, warnings = c.listedEdits().script()
			} else {
				out.Text, warnings = generate(definitions)
			}
			for _, w := range warnings {
				c.warn("%s", w)
			}
			c.emit(out)
			return nil
		}, err
	}
}

// exported returns the definitions of the named components and resources, or of all.
func (c *compiler) exported(chosen []syntax.Name) (all []*schema.Component, err error) {
	var tables []*journal.Table
	for _, name := range chosen {
		t, err := c.tx().Resolve(name.Value)
		if err != nil {
			return nil, name.Wrap(err)
		}
		tables = append(tables, t)
	}
	for _, t := range c.tx().Tables() {
		if chosen == nil || slices.Contains(tables, t) {
			all = append(all, &schema.Component{Name: t.Name, Type: c.exportType(t.Type), Default: c.env.Export(t.Default), Resource: t.Resource})
		}
	}
	return all, nil
}

// listedEdits returns the edits that earlier clients handed over, and then this one's.
func (c *compiler) listedEdits() *cookbook {
	all := &cookbook{}
	for _, l := range []*undoList{&c.inherited, &c.session.own} {
		l.settle()
		all.add(l.listed.recipes...)
		all.dropped += l.listed.dropped
	}
	return all
}

// export writes a file, which may replace only one that was exported too.
func (s *Shell) export(e Export, emit func(Result)) error {
	if e.Path == "" {
		emit(Text{strings.TrimSuffix(e.Text, "\n")})
		return nil
	}
	path := expandHome(e.Path)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !e.Force {
		const heading = 200
		if old, _ := textfile.Read(path); !bytes.Contains(old[:min(len(old), heading)], []byte(codegen.Mark)) {
			return fmt.Errorf("will not overwrite %s, which ecsctl did not export, unless forced", path)
		}
	}
	if s.DryRun {
		emit(Note{Text: "would export to " + path})
		return nil
	}
	err := textfile.Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, e.Text)
		return err
	})
	if err == nil {
		emit(Note{Text: "exported to " + path})
	}
	return err
}
