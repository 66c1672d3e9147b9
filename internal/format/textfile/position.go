package textfile

import "fmt"

// PositionError is an error at a line and column of a file. Both are counted from 1.
type PositionError struct {
	Line, Column int
	Message      string
}

func (e *PositionError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }
