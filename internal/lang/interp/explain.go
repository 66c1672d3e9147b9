package interp

import "github.com/ecsctl/ecsctl/internal/lang/protocol"

func parseExplain(p *parser) planner {
	explained := p.inner()
	return func(c *compiler) (plan, error) {
		return func(r *runner) error {
			rows := protocol.Rows{Columns: []string{"step", "by", "what"}}
			s := &accessAnalysis{vars: map[string]bool{}}
			s.onCompiled = func(c *compiler) {
				for _, step := range c.Explain() {
					rows.Rows = append(rows.Rows, []any{step.Name, step.By, step.What})
				}
			}
			if err := r.newAnalyzer(s).analyzeBlock([]*statement{explained}, "", nil); err != nil {
				return err
			}
			rows.Total = len(rows.Rows)
			if rows.Total == 0 {
				r.note("it scans no entities")
			} else {
				r.emit(rows)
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
