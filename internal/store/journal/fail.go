package journal

import (
	"fmt"
)

// misuse is the panic value that carries an error out of a transaction.
type misuse struct{ error }

func (m misuse) Unwrap() error { return m.error }

// Fail aborts the running transaction by panicking with an error, which [Catch] returns.
func Fail(format string, args ...any) { panic(misuse{fmt.Errorf(format, args...)}) }

// Misuse takes the result of recover. It returns the error if the panic came from [Fail], and
// otherwise nil.
func Misuse(recovered any) error {
	m, _ := recovered.(misuse)
	return m.error
}

// Catch calls fn and returns its error, or the error that it gave to [Fail]. Other panics
// propagate.
func Catch(fn func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			if err = Misuse(r); err == nil {
				panic(r)
			}
		}
	}()
	return fn()
}
