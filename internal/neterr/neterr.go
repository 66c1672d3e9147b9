// Package neterr classifies network errors in the same way on every port of Go. The packages that
// dial a game use it to tell a game that is not running from other failures.
package neterr

import "errors"

// Refused reports whether a dial failed because nothing listens at the address.
func Refused(err error) bool { return errors.Is(err, errRefused) }
