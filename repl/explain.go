package repl

func parseExplain(p *parser) planner {
	explained := p.inner()
	return func(c *compiler) (plan, error) {
		return func() error {
			rows := Rows{Columns: []string{"step", "by", "what"}}
			s := &survey{vars: map[string]bool{}}
			s.prepared = func(c *compiler) {
				for _, step := range c.Explain() {
					rows.Rows = append(rows.Rows, []any{step.Name, step.By, step.What})
				}
			}
			if err := (&compiler{runner: c.runner, survey: s}).surveyBlock([]*statement{explained}, "", nil); err != nil {
				return err
			}
			rows.Total = len(rows.Rows)
			if rows.Total == 0 {
				c.note("it scans no entities")
			} else {
				c.emit(rows)
			}
			return nil
		}, nil
	}
}

// inner reads the command that another applies to.
func (p *parser) inner() (st *statement) {
	if p.AtEnd() {
		p.Want("a command")
	}
	p.blocks++
	p.Nested(func() { st = p.statement() })
	p.blocks--
	return st
}
