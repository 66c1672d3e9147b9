package sqldb

// sqlExpr is a fragment of SQL with its parameters. SQL's NULL stands for the language's nil.
// A nil *sqlExpr means that an expression has no translation.
type sqlExpr struct {
	text  string
	args  []any
	kind  columnKind
	depth int // an upper bound on how deeply the expression nests

	nullable  bool // the value may be NULL
	constant  bool // the expression is a single parameter
	fitsFloat bool // the value is an integer that a float64 holds exactly
}

// concat joins strings and *sqlExpr values into a boolean expression, which is nullable if any
// part is. It returns nil if any part is nil, so a failed translation propagates upwards.
func concat(parts ...any) *sqlExpr {
	result := &sqlExpr{kind: boolKind}
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			result.text += part
		case *sqlExpr:
			if part == nil {
				return nil
			}
			result.text += part.text
			result.args = append(result.args, part.args...)
			result.depth = max(result.depth, part.depth+1)
			result.nullable = result.nullable || part.nullable
		}
	}
	return result
}

// parenthesized returns a boolean expression in parentheses, or nil if x is nil.
func (x *sqlExpr) parenthesized() *sqlExpr { return concat("(", x, ")") }
