package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/live/workflow"
	"github.com/keelson-platform/keelson/stacks"
)

func TestOnlyTheStacksNameOrYesConfirms(t *testing.T) {
	stack := &stacks.Stack{Name: "dev", Spec: stacks.Spec{Account: "111111111111"}}
	for _, c := range []struct {
		flags, typed string
		confirmed    int
	}{
		{"", "dev\n dev \r\n", 2}, {"", "dev", 1}, {"", "yes\ny\n", 0}, {"", "prod\n", 0}, {"", "", 0},
		{"--yes", "", 2}, {"--sandbox", "", 2}, {"--sandbox --yes=false", "dev\n", 1},
	} {
		var printed strings.Builder
		a := &app{in: strings.NewReader(c.typed), stderr: &printed}
		cmd := a.withSandbox(a.withYes(&cobra.Command{}))
		if err := errors.Join(cmd.ParseFlags(strings.Fields(c.flags)), a.readSettings(cmd)); err != nil {
			t.Fatal(err)
		}
		confirmed := 0
		for range 2 {
			if a.ask(t.Context(), stack, workflow.Question{Action: "Destroy", Losses: []string{"100% of the logs"}}) == nil {
				confirmed++
			}
		}
		asked := strings.Contains(printed.String(), "Destroy dev in account 111111111111?")
		if confirmed != c.confirmed || asked == a.yes || !strings.HasPrefix(printed.String(), "100% of the logs\n") {
			t.Errorf("%+v: confirmed %d times, after\n%s", c, confirmed, &printed)
		}
	}
}
