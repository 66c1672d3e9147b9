package neterr

import "errors"

// errRefused matches no error. Plan 9 has no error numbers, so a refused connection is reported
// there like any other failure to dial.
var errRefused = errors.New("connection refused")
