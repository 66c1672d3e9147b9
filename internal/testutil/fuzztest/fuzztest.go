// Package fuzztest holds the settings that the fuzz targets share.
package fuzztest

import (
	"flag"
	"testing"
)

// LimitMinimization caps the work spent on shrinking one input, unless -fuzzminimizetime is given.
// Call it before [testing.F.Fuzz].
//
// Go shrinks every input that finds new coverage, for up to a minute, and tries nothing new
// meanwhile. An input the size of a saved world takes that whole minute, so a target with such
// seeds would try about one input a minute.
func LimitMinimization(f *testing.F) {
	f.Helper()
	const name = "test.fuzzminimizetime"
	given := false
	flag.Visit(func(set *flag.Flag) { given = given || set.Name == name })
	if given {
		return
	}
	if err := flag.Set(name, "5x"); err != nil {
		f.Fatal(err)
	}
}
