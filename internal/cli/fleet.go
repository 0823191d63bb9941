package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/offline/overview"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) fleetCommand() *cobra.Command {
	var markdown bool
	cmd := a.withJSON(&cobra.Command{
		Use: "fleet [STACK...]", Short: "Compare the Kubernetes and add-on versions of all stacks' clusters, offline",
		Example: "  keelson fleet\n  keelson fleet stage prod --markdown",
		RunE: func(_ *cobra.Command, args []string) error {
			names, err := a.chosenStacks(args)
			if err != nil {
				return err
			}
			fleet := a.readFleet(names)
			switch {
			case a.json:
				err = a.printJSON(fleet)
			case markdown:
				_, err = fmt.Fprint(a.out, fleet.Markdown())
			default:
				_, err = fmt.Fprint(a.out, fleet.Text())
			}
			if err == nil && len(fleet.Unread) > 0 {
				return errReported
			}
			return err
		},
	})
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the result as Markdown")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

// readFleet loads the stacks as on a day long past, so that a version whose support has ended is marked and not refused.
func (a *app) readFleet(names []string) overview.Fleet {
	past := a.options
	past.Today = time.Time{}
	var read []*stacks.Stack
	unread := []overview.Unread{}
	for _, name := range names {
		stack, err := session.Load(a.program, past, a.dir, name)
		if err == nil {
			err = stack.Err()
		}
		if err != nil {
			a.say("%v", err)
			unread = append(unread, overview.Unread{Stack: name, Error: err.Error()})
			continue
		}
		read = append(read, stack)
	}
	fleet := overview.Of(read, a.options.Today)
	fleet.Unread = unread
	return fleet
}
