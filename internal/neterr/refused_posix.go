//go:build !windows && !plan9

package neterr

import "syscall"

const errRefused = syscall.ECONNREFUSED
