package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file finds the separator, the header and the rows of a table as a spreadsheet saves it.

// totalPattern matches the first cell of a row that sums up a table.
var totalPattern = regexp.MustCompile(`(?i)^(grand )?(totals?|sum|average):?$`)

// record is a line that is not blank. Its cells are trimmed, and the last of them is not empty.
type record struct {
	line  int
	cells []string
}

// cell returns the text in column i, which may lie past the end of the record.
func (r record) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (s *Sheet) parseTable(text string, meter *budget.Meter) error {
	separator, text := findSeparator(text)
	records, err := readRecords(text, separator)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errors.New("the file has only blank rows")
	}
	header, body, err := splitHeader(records)
	if err != nil {
		return err
	}

	if last := len(body) - 1; last > 0 && totalPattern.MatchString(body[last].cell(0)) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s: line %d looks like a total, but is read as a row", s.File, body[last].line))
	}

	s.RowType = &schema.Type{Kind: schema.KindStruct}
	var keys []any
	values := make([][]any, len(body))
	for i, heading := range header.cells {
		// Every row gets a value for the column, even if its line ends before it.
		if err := s.reserve(meter, budget.Product(len(body), 2*value.PartBytes)); err != nil {
			return err
		}
		if heading == "" {
			if at := slices.IndexFunc(body, func(r record) bool { return r.cell(i) != "" }); at >= 0 {
				return fmt.Errorf("line %d: column %d has a value, but no heading on line %d", body[at].line, i+1, header.line)
			}
			continue
		}
		name := fieldName(heading)
		if slices.ContainsFunc(keys, func(key any) bool { return strings.EqualFold(key.(string), name) }) {
			return fmt.Errorf("line %d: two columns are called %s", header.line, names.Quote(name))
		}
		cells, typ, err := s.convertColumn(name, body, i, separator)
		if err != nil {
			return err
		}
		keys = append(keys, name)
		s.RowType.Fields = append(s.RowType.Fields, schema.Field{Name: name, Type: typ})
		for row, v := range cells {
			values[row] = append(values[row], v)
		}
	}
	for i, r := range body {
		s.Rows = append(s.Rows, &schema.Object{Keys: keys, Values: values[i]})
		s.lines = append(s.lines, r.line)
	}
	return nil
}

// fieldName spells a heading as fields are spelled: Name and NAME give name, and Max HP gives maxHP.
func fieldName(heading string) string {
	if heading == strings.ToUpper(heading) {
		heading = strings.ToLower(heading)
	}
	words := strings.Fields(heading)
	words[0] = names.LowerCamel(words[0])
	for i := 1; i < len(words); i++ {
		first, size := utf8.DecodeRuneInString(words[i])
		words[i] = string(unicode.ToUpper(first)) + words[i][size:]
	}
	return strings.Join(words, "")
}

// findSeparator returns the separator that splits the most lines into the same number of cells.
// Excel's first line "sep=;" settles the matter, and is blanked in the returned text.
func findSeparator(text string) (separator rune, rest string) {
	first, _, _ := strings.Cut(text, "\n")
	if declared, ok := strings.CutPrefix(strings.ToLower(first), "sep="); ok && len(declared) == 1 {
		return rune(declared[0]), text[len(first):]
	}

	separator = ','
	mostLines := 0
	for _, candidate := range "\t;,|" {
		records, _ := readRecords(text, candidate)
		lines := 0
		if usualWidth(records) > 1 {
			lines = len(slices.DeleteFunc(records, func(r record) bool { return len(r.cells) == 1 }))
		}
		if lines > mostLines {
			separator, mostLines = candidate, lines
		}
	}
	return separator, text
}

// readRecords splits text into records. With an error, it also returns those that came before it.
func readRecords(text string, separator rune) ([]record, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t'

	var records []record
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return records, fmt.Errorf("line %d: %w", bad.StartLine, bad.Err)
		}
		if err != nil {
			return records, err
		}

		line, _ := reader.FieldPos(0)
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		isCodeFence := len(cells) == 1 && strings.HasPrefix(cells[0], "```")
		if len(cells) > 0 && !isCodeFence {
			records = append(records, record{line, cells})
		}
	}
}

// usualWidth returns the most common number of cells, among the records that have several.
func usualWidth(records []record) int {
	counts := map[int]int{}
	usual := 1
	for _, r := range records {
		if width := len(r.cells); width > 1 {
			counts[width]++
			if counts[width] > counts[usual] {
				usual = width
			}
		}
	}
	return usual
}

// splitHeader skips any titles, which are the lines above the header that are narrower than the table.
func splitHeader(records []record) (header record, body []record, err error) {
	width := usualWidth(records)
	isHeader := func(r record) bool {
		filled := len(slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" }))
		return len(r.cells) >= width && filled >= min(width, 2)
	}
	at := max(slices.IndexFunc(records, isHeader), 0)
	header, body = records[at], records[at+1:]

	if slices.ContainsFunc(header.cells, looksNumeric) {
		return header, nil, fmt.Errorf("line %d holds a number where the headings should be; "+
			"the table needs a header with a name for each column, and a number with a comma needs quotes", header.line)
	}
	for _, r := range body {
		if len(r.cells) > len(header.cells) {
			return header, nil, fmt.Errorf("line %d has %d cells, but the header on line %d has %d",
				r.line, len(r.cells), header.line, len(header.cells))
		}
		if slices.Equal(r.cells, header.cells) {
			return header, nil, fmt.Errorf("line %d repeats the header", r.line)
		}
	}
	return header, body, nil
}
