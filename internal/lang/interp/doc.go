// Package interp is the interpreter of ecsctl's command language. It runs in the process that
// holds the world. Clients reach it through package repl, with the messages of package protocol.
//
// # The path of a command
//
// [Session.Exec] takes each command through five stages, and each stage has a file:
//
//   - stage_parse.go turns the text into statements. It does not look at the world.
//   - stage_check.go compiles one statement against the current schema, which gives a plan.
//   - stage_execute.go runs the plan in a transaction. It also calls the stages around it.
//   - stage_record.go adds a committed edit to the client's undo list and edit log.
//   - stage_report.go collects the results, confirmations and warnings for the client.
//
// The whole request is parsed first. The other stages run one command at a time, because a
// command may change the schema that the next one is checked against.
//
// # The main types
//
//   - An interpreter holds what all the clients of one world share, such as breakpoints.
//   - A [Session] holds what belongs to one client, such as its variables and undo list.
//   - A runner executes one request, or the body of one script system.
//   - A compiler checks one statement and builds its plan.
//
// # Adding a command
//
// A command is a row in the table of commands.go. Its parse function reads the arguments and
// returns a planner. The planner compiles them and returns a plan, which a runner executes:
//
//	func parseEcho(p *parser) planner {
//		e := p.Expr()
//		return func(c *compiler) (plan, error) {
//			program, err := c.Value(e, query.NoSelf)
//			if err != nil {
//				return nil, err
//			}
//			return func(r *runner) error {
//				v, err := program.Eval()
//				if err == nil {
//					r.note("%v", v)
//				}
//				return err
//			}, nil
//		}
//	}
//
// Commands are tested through the client API, mostly by the transcripts in repl/testdata.
package interp
