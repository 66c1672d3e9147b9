package interp

import (
	"fmt"

	"github.com/ecsctl/ecsctl/internal/format/sheet"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/schema"
)

// readSheet opens and parses the file of a call of read. Like a script that is sourced inside a
// block, the file is read by the client and sent with the command.
func (p *parser) readSheet(f syntax.File) any {
	if p.inStoredBody() {
		p.Fail(f.Span, "read cannot be used inside %s; read the file into a variable first", p.inside)
	}
	src, err := p.open(p.file, f.Path)
	if err != nil {
		p.Fail(f.Span, "%w", err)
	}
	parsed, err := sheet.Parse(src.File, src.Text, p.meter)
	if err != nil {
		p.Fail(f.Span, "%w", err)
	}
	for _, warning := range parsed.Warnings {
		p.warnings = append(p.warnings, message.Note{Text: warning, Warning: true})
	}
	p.fileUses = append(p.fileUses, FileUse{File: f, Purpose: forInline})
	p.sheets = append(p.sheets, parsed)
	return parsed
}

// rememberSheets keeps the latest content of each file that was read, for [runner.annotateRow].
// It forgets the earlier files when they add up to more than a client may keep.
func (s *Session) rememberSheets(sheets []*sheet.Sheet) {
	for _, parsed := range sheets {
		limit := int64(s.limits().PerBuffer())
		if limit > 0 && s.sheetBytes.Add(int64(parsed.Bytes)) > limit {
			s.sheets.Clear()
			s.sheetBytes.Store(int64(parsed.Bytes))
		}
		s.sheets.Store(parsed.File, parsed)
	}
}

// annotateRow adds the file and line of a loop's item to an error, if the item is a row of a sheet.
func (r *runner) annotateRow(err error, item any) error {
	if _, isRow := item.(*schema.Object); err == nil || !isRow || r.session == nil {
		return err
	}
	for _, stored := range r.session.sheets.Range {
		parsed := stored.(*sheet.Sheet)
		if line := parsed.Line(item); line > 0 {
			return syntax.Annotate(err, fmt.Sprintf("for the row on line %d of %s", line, parsed.File))
		}
	}
	return err
}
