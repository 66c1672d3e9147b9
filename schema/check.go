package schema

import (
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/ecsctl/ecsctl/internal/names"
)

const (
	maxTypeDepth = 32
	// maxTypeCells limits the number of values in one zero value, which nested arrays multiply.
	maxTypeCells = 1 << 24
)

// Check returns an error if c is not a valid definition.
func (c *Component) Check() error {
	if c.Name == "" || c.Name == "self" || !utf8.ValidString(c.Name) {
		return fmt.Errorf("%q cannot be the name of a component", c.Name)
	}
	err := checkField(Field{Type: c.Type, Default: c.Default}, 0, 1)
	if err == nil && c.Type.Kind == KindOptional {
		err = errors.New("a whole component cannot be optional: leave it off the entity instead")
	}
	return At(names.Quote(c.Name), err)
}

// Check returns an error if f's type or default is not valid.
func (f Field) Check() error { return At(names.Quote(f.Name), checkField(f, 0, 1)) }

func checkField(f Field, depth, cells int) error {
	if err := f.Type.check(depth+1, cells); err != nil || f.Default == nil {
		return err
	}
	fitted, err := f.Type.Coerce(f.Default)
	if err == nil && !Equal(fitted, f.Default) {
		err = fmt.Errorf("%s is not in the form of a %s", Brief(f.Default), f.Type)
	}
	if err != nil {
		return fmt.Errorf("bad default: %w", err)
	}
	return nil
}

// check validates t. depth is its level of nesting, and cells is the number of copies of it that
// the enclosing arrays hold.
func (t *Type) check(depth, cells int) error {
	switch {
	case t == nil:
		return errors.New("the type is missing")
	case depth > maxTypeDepth:
		return fmt.Errorf("types nest at most %d deep", maxTypeDepth)
	}
	switch t.Kind {
	case KindAny, KindBool, KindString, KindEntity, KindOpaque:
		return nil
	case KindInt, KindUint, KindFloat:
		return t.checkNumber()
	case KindList, KindOptional:
		return t.Elem.check(depth+1, 1)
	case KindArray:
		if t.Len < 0 || t.Len > maxTypeCells/cells {
			return fmt.Errorf("an array holds from 0 to %d values", maxTypeCells)
		}
		return t.Elem.check(depth+1, cells*max(t.Len, 1))
	case KindMap:
		if err := t.Key.check(depth+1, 1); err != nil {
			return err
		}
		return t.Elem.check(depth+1, 1)
	case KindEnum, KindStruct:
		return t.checkFields(depth, cells)
	}
	return fmt.Errorf("unknown kind of type %d", t.Kind)
}

func (t *Type) checkNumber() error {
	wide := t.Bits == 32 || t.Bits == 64
	narrowInteger := t.Kind != KindFloat && (t.Bits == 8 || t.Bits == 16)
	if !wide && !narrowInteger {
		return fmt.Errorf("there is no %s of %d bits", t.Kind, t.Bits)
	}
	unbounded := &Type{Kind: t.Kind, Bits: t.Bits}
	for _, bound := range []any{t.Min, t.Max} {
		if bound == nil {
			continue
		}
		fitted, err := unbounded.Coerce(bound)
		f, _ := bound.(float64)
		if err != nil || !Equal(fitted, bound) || math.IsNaN(f) {
			return fmt.Errorf("%s cannot bound a range of %s", Brief(bound), unbounded)
		}
	}
	if t.Min != nil && t.Max != nil && Compare(t.Min, t.Max) > 0 {
		return fmt.Errorf("the range %s is empty", t.rangeText())
	}
	return nil
}

func (t *Type) checkFields(depth, cells int) error {
	if t.Kind == KindEnum && len(t.Fields) == 0 {
		return errors.New("an enum needs at least one value")
	}
	seen := make(map[string]bool, len(t.Fields))
	for _, f := range t.Fields {
		switch {
		case seen[f.Name]:
			return fmt.Errorf("%s is listed twice", names.Quote(f.Name))
		case !utf8.ValidString(f.Name):
			return fmt.Errorf("the name %q is not UTF-8", f.Name)
		}
		seen[f.Name] = true
		if t.Kind == KindEnum && f.Type == nil {
			continue
		}
		if err := checkField(f, depth, cells); err != nil {
			return At(names.Member(f.Name), err)
		}
	}
	return nil
}
