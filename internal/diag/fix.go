package diag

import "github.com/gpucfg/gpucfg/pkg/launch"

// Fix is a change that would mend a finding.
type Fix struct {
	Text string
	// Launch is the launch after the change, if the rules have confirmed one. General advice has none.
	Launch launch.Optional[launch.Launch]
	// OptsIn says that the change raises the kernel's limit of dynamic shared memory.
	OptsIn bool
}
