// Package sheet reads a table of data, such as a designer's spreadsheet, as a list of rows. It is
// behind the function read, and accepts CSV, TSV, JSON and JSON Lines.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/budget"
	"github.com/ecsctl/ecsctl/schema"
)

// Sheet is the content of one file.
type Sheet struct {
	File string
	Rows []any
	// RowType is the type of a row, or nil if the rows may differ in their fields.
	RowType *schema.Type
	// Warnings describe what was probably a mistake in the file.
	Warnings []string
	// Bytes estimates the memory that the rows take.
	Bytes int

	lines []int // the line on which each row starts
}

// Parse reads the text of a file. Line breaks must be LF, and any byte-order mark must be gone.
// The rows are charged to meter, which may be nil.
func Parse(file, text string, meter *budget.Meter) (*Sheet, error) {
	s := &Sheet{File: file, Rows: []any{}}
	if err := s.reserve(meter, len(text)+budget.Product(mostCells(text), bytesPerCell)); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	start := strings.TrimSpace(text)
	extension := strings.ToLower(filepath.Ext(file))
	isTable := extension == ".csv" || extension == ".tsv"

	var err error
	switch {
	case strings.HasPrefix(text, "PK\x03\x04"), strings.HasPrefix(text, "\xd0\xcf\x11\xe0"):
		err = errors.New("this is a workbook; export the sheet as CSV")
	case !utf8.ValidString(text), strings.ContainsRune(text, 0):
		err = errors.New(`the text is not UTF-8; in a spreadsheet, save it as "CSV UTF-8"`)
	case start == "":
		err = errors.New("the file is empty")
	case strings.HasPrefix(start, "<"):
		err = errors.New("this is HTML or XML; export the sheet as CSV")
	case !isTable && (start[0] == '[' || start[0] == '{' || strings.Contains(extension, "json")):
		err = s.parseJSON(text)
	default:
		err = s.parseTable(text, meter)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return s, nil
}

// bytesPerCell is about the memory that reading one cell takes.
const bytesPerCell = 128

// mostCells returns an upper bound on the number of values that are written in text.
func mostCells(text string) (count int) {
	for _, c := range []byte(text) {
		if strings.IndexByte(",;|\t\n[{", c) >= 0 {
			count++
		}
	}
	return count + 1
}

// reserve fails unless meter has time left, and room for bytes more.
func (s *Sheet) reserve(meter *budget.Meter, bytes int) error {
	s.Bytes += bytes
	return cmp.Or(meter.Err(), meter.Reserve(bytes))
}

// Line returns the line of the first row that equals row, or 0 if there is none.
func (s *Sheet) Line(row any) int {
	i := slices.IndexFunc(s.Rows, func(other any) bool { return schema.Equal(row, other) })
	if i < 0 {
		return 0
	}
	return s.lines[i]
}
