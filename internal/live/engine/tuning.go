package engine

import "os"

// Each running cluster has a provider process that holds its schema, so the memory that Go may fill with garbage counts
// once for each. Up to these sizes time matters more, and above crowded memory does.
const (
	fewDeclared = 12
	fewRunning  = 4
	crowded     = 30
)

// Tuning is what decides the settings of Pulumi's processes.
type Tuning struct {
	// Clusters counts those of the stack file.
	Clusters int
	// OwnPrograms says that Pulumi may start a program of the user's, such as a credential process or an extension's plugin.
	OwnPrograms bool
}

// Tune applies to all later runs.
func (s *Stack) Tune(t Tuning) { s.cli.tuning = t }

// variables returns the settings for a stack with so many running clusters, without those that the user has set.
func (t Tuning) variables(running int) (env []string) {
	tune := func(name, value string) {
		if _, set := os.LookupEnv(name); !set {
			env = append(env, name+"="+value)
		}
	}
	// pulumi-eks would take a stack trace for each promise, which is a third of its work. Its errors keep their messages.
	// A program that an old release of pkg has packed does not start with this setting. pulumi-eks's release does.
	if !t.OwnPrograms {
		tune("NODE_OPTIONS", "--stack-trace-limit=0")
	}
	switch {
	case max(t.Clusters, running) > crowded:
		tune("GOGC", "30")
	case t.Clusters <= fewDeclared && running <= fewRunning:
		tune("GOGC", "300")
	}
	return env
}
