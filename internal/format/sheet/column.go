package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

var (
	// numberPattern matches a number with a decimal point or a decimal comma.
	numberPattern = regexp.MustCompile(`^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$`)
	// groupedPattern matches a number whose one separator may mark thousands, as in 1,200.
	groupedPattern = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// decoratedPattern matches a number with a percent sign, a currency sign or spaces between its digits.
	decoratedPattern = regexp.MustCompile(`^[+-]?\p{Sc}?\d[\d.,\p{Zs}]*[%\p{Sc}]?$`)
	// codePattern matches digits with a leading zero, such as 007, which are more often a name than a number.
	codePattern = regexp.MustCompile(`^0\d+$`)
)

func looksNumeric(cell string) bool { return numberPattern.MatchString(cell) }

// parseNumber returns an integer if text is written as one, and otherwise a float.
func parseNumber(text string) (any, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return f, err == nil
}

func isBool(cell string) bool {
	return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
}

// convertColumn returns the values of a column, and their type. The values are numbers or bools if
// every cell that is not empty holds one, and otherwise strings. An empty cell is nil.
func (s *Sheet) convertColumn(name string, body []record, column int, separator rune) ([]any, *schema.Type, error) {
	var filled, numbers, bools int
	var numberLike int // the cells that were probably meant as numbers
	var firstText record
	for _, r := range body {
		cell := r.cell(column)
		switch {
		case cell == "":
			continue
		case looksNumeric(cell):
			numbers++
		case isBool(cell):
			bools++
		case firstText.line == 0:
			firstText = r
		}
		filled++
		if (looksNumeric(cell) || decoratedPattern.MatchString(cell)) && !codePattern.MatchString(cell) {
			numberLike++
		}
	}

	typ := &schema.Type{Kind: schema.KindString}
	switch {
	case filled == 0:
		return make([]any, len(body)), &schema.Type{Kind: schema.KindAny}, nil
	case bools == filled:
		typ.Kind = schema.KindBool
	case numbers == filled:
		typ = &schema.Type{Kind: schema.KindInt, Bits: 64}
		if err := checkDecimalMarks(body, column, separator); err != nil {
			return nil, nil, err
		}
	case 2*numberLike >= filled && firstText.line != 0:
		warning := fmt.Sprintf("%s: the column %s is text, because line %d holds %q",
			s.File, names.Quote(name), firstText.line, firstText.cell(column))
		if firstText.line == body[0].line && numbers == filled-1 && !slices.ContainsFunc(firstText.cells, decoratedPattern.MatchString) {
			warning += "; if that line is the header, remove the title above it"
		}
		s.Warnings = append(s.Warnings, warning)
	}

	values := make([]any, len(body))
	for i, r := range body {
		switch cell := r.cell(column); {
		case cell == "":
		case typ.Kind == schema.KindString:
			values[i] = cell
		case typ.Kind == schema.KindBool:
			values[i] = strings.EqualFold(cell, "true")
		default:
			values[i], _ = parseNumber(cell) // A number that is too large becomes infinite.
			if _, isFloat := values[i].(float64); isFloat {
				typ.Kind = schema.KindFloat
			}
		}
	}
	if filled < len(body) {
		typ = &schema.Type{Kind: schema.KindOptional, Elem: typ}
	}
	return values, typ, nil
}

// checkDecimalMarks returns an error if a column of numbers can be read in two ways. That is so if a
// cell may have a thousands separator, and no other cell shows that the mark is a decimal one.
func checkDecimalMarks(body []record, column int, separator rune) error {
	thousandsMark := ","
	if separator == ';' || slices.ContainsFunc(body, hasDecimalComma) {
		thousandsMark = "."
	}
	var doubtful record
	for _, r := range body {
		switch cell := r.cell(column); {
		case !strings.Contains(cell, thousandsMark):
		case !groupedPattern.MatchString(cell):
			return nil
		case doubtful.line == 0:
			doubtful = r
		}
	}
	if doubtful.line == 0 {
		return nil
	}
	return fmt.Errorf("line %d: in %s, the %q may mark thousands or decimals; save the numbers without thousands separators",
		doubtful.line, doubtful.cell(column), thousandsMark)
}

// hasDecimalComma reports whether r holds a number whose comma cannot mark thousands.
func hasDecimalComma(r record) bool {
	return slices.ContainsFunc(r.cells, func(cell string) bool {
		return strings.Contains(cell, ",") && looksNumeric(cell) && !groupedPattern.MatchString(cell)
	})
}
