package brp

// A quirk is a way in which the values of a type differ from what the registry says. Only a value can
// show one, so a quirk may be found at any time, and the types of components then change to fit.
type quirk struct {
	// freeForm is set if the values are taken as untyped JSON, as when serde renames a variant.
	freeForm bool
	// skippedFields has the fields that reflection does not serialise.
	skippedFields []string
	// hasBraces is set for a struct without fields that serde writes as {}, and not as null.
	hasBraces bool
	// canFail is set for a component or resource of which Bevy has failed to serialise a value.
	canFail bool
}

// fitType changes the types until component c can hold a value.
func (s *Session) fitType(c int, value cell) {
	// Decoding stops at a value's first mismatch, so fixing one may reveal another.
	for s.learnQuirk(s.components[c], value) {
		s.applyQuirks()
	}
}

// learnQuirk records the first quirk that a value of c shows, and reports whether that was a new one.
func (s *Session) learnQuirk(c *component, value cell) bool {
	if value.state == unserializable && !c.typ.holdsUnreadable() {
		found := s.quirks[c.path]
		found.canFail = true
		s.quirks[c.path] = found
		return true
	}
	if value.state != fetched {
		return false
	}
	// Decoding assigns entity handles, which a trial must not do in s.codec.
	_, mismatch := newCodec().decode(c.typ, value.raw)
	if mismatch == nil {
		return false
	}

	path := mismatch.path
	info := s.registry[path]
	found := s.quirks[path]
	switch {
	case info == nil || builtinType(path) != nil || found.freeForm:
		// That type cannot be made free-form on its own, so the whole component is.
		path = c.path
		found = s.quirks[path]
		if found.freeForm {
			return false
		}
		found.freeForm = true
	case mismatch.hasBraces && !found.hasBraces:
		found.hasBraces = true
	case mismatch.missingFields != nil && info.Kind == "Struct" && !mismatch.usesSerde && found.skippedFields == nil:
		found.skippedFields = mismatch.missingFields
	default:
		found.freeForm = true
	}
	s.quirks[path] = found
	return true
}

// applyQuirks builds the types again, and replaces each layout whose type has changed.
func (s *Session) applyQuirks() {
	s.assignTypes()
	for c, old := range s.layouts {
		if old.Type.String() != s.components[c].typ.String() {
			s.layouts[c] = s.newLayout(c, old.Name)
		}
	}
}
