package check

import (
	"fmt"

	"github.com/gpucfg/gpucfg/internal/formula"
	"github.com/gpucfg/gpucfg/internal/words"
	"github.com/gpucfg/gpucfg/pkg/launch"
)

func staticSmem() rule {
	return rule{
		Rule{"static-smem", Error, "Static shared memory must be within the default limit, which no opt-in raises."},
		func(t *terms) []requirement {
			limit := t.Device.SmemPerBlock
			return []requirement{{
				claim: t.staticFits(),
				key:   "static-smem",
				message: func(p *point) string {
					return fmt.Sprintf(
						"static shared memory is %s, the limit is %s: the kernel does not compile",
						p.bytes(t.static),
						p.bytes(p.req.limit),
					)
				},
				fixes: func(p *point) []fix {
					total := p.int(formula.Add(t.static, t.dynamic))
					return []fix{
						p.propose(func(f *figures) {
							f.StaticSmem, f.DynamicSmem, f.MaxDynamicSmem = launch.Given[int64](
								0,
							), total, launch.Given(
								total,
							)
						}, "declare it extern __shared__, pass %d bytes at the launch, and %s", total, optIn(total)),
						p.propose(
							func(f *figures) { f.StaticSmem = launch.Given(limit) },
							"declare at most %s",
							words.Bytes(limit),
						),
					}
				},
				advice: "declare less shared memory",
			}}
		},
	}
}

func (t *terms) staticFits() claim { return atMost(t.static, formula.Const(t.Device.SmemPerBlock)) }
