// Package neterr tells network errors apart on every platform.
package neterr

import "errors"

// Refused reports whether a dial failed because nothing listens at the address.
func Refused(err error) bool { return errors.Is(err, errRefused) }
