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

// rememberSheets keeps the latest content of each file that was read, for [runner.locateRow].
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

// locateRow returns the line and file of a loop's item, or "" if the item is no row of a sheet.
func (r *runner) locateRow(item any) string {
	if _, isRow := item.(*schema.Object); !isRow || r.session == nil {
		return ""
	}
	for _, stored := range r.session.sheets.Range {
		parsed := stored.(*sheet.Sheet)
		if line := parsed.Line(item); line > 0 {
			return fmt.Sprintf("line %d of %s", line, parsed.File)
		}
	}
	return ""
}

// maxNotedRows is how many rows one loop names for having had no effect.
const maxNotedRows = 10

// rowTracker follows the items of a loop, so that its messages can name the row of a sheet.
type rowTracker struct {
	runner *runner
	item   any
	// ineffectiveBefore is the value of [runner.ineffective] when the pass for item began.
	ineffectiveBefore int
	noted             int
}

// advance ends the pass for the current item, and begins that for next.
func (t *rowTracker) advance(next any) {
	if t.runner.ineffective > t.ineffectiveBefore && t.item != nil && t.noted < maxNotedRows {
		t.noted++
		if row := t.runner.locateRow(t.item); row != "" {
			t.runner.note("%s: an edit matched or changed nothing", row)
		}
	}
	t.item = next
	t.ineffectiveBefore = t.runner.ineffective
}

// finish ends the last pass. It adds the current row to err, if there is an error.
func (t *rowTracker) finish(err error) error {
	if err == nil {
		t.advance(nil)
		return nil
	}
	if row := t.runner.locateRow(t.item); row != "" {
		return syntax.Annotate(err, "for the row on "+row)
	}
	return err
}
