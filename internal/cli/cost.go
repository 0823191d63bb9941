package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/offline/cost"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/stacks"
)

func (a *app) costCommand() *cobra.Command {
	cmd := a.stackCommand("cost", "Estimate a stack's fixed monthly costs from list prices, offline", func(_ context.Context, stack *stacks.Stack) error {
		p, err := plan.Of(stack)
		if err != nil {
			return err
		}
		estimate := cost.Of(p.Resources, a.options.Today)
		if a.json {
			return a.printJSON(estimate)
		}
		a.printEstimate(stack.Name, estimate)
		return nil
	})
	cmd.Example = "  keelson cost prod\n  KEELSON_TODAY=2027-04-01 keelson cost prod --json"
	return a.withJSON(cmd)
}

func (a *app) printEstimate(stack string, estimate cost.Estimate) {
	var rows [][]string
	for _, item := range estimate.Items {
		amount := "no price, since " + item.NoPrice
		if item.Monthly != nil {
			amount = item.Monthly.String()
		}
		rows = append(rows, []string{item.Name, item.Region, strconv.Itoa(item.Quantity), amount})
	}
	a.printTable("ITEM\tREGION\tQUANTITY\tA MONTH", rows)
	switch {
	case estimate.Complete:
		a.print("\nThe fixed costs of %s are about %s a month.", stack, estimate.Monthly)
	case estimate.Monthly == 0:
		a.print("\nThe fixed costs of %s are not known, since nothing has a price.", stack)
	default:
		a.print("\nThe fixed costs of %s are about %s a month, plus what has no price.", stack, estimate.Monthly)
	}
	a.print("These are %s. Left out:\n  %s", estimate.Prices, strings.Join(estimate.LeftOut, "\n  "))
}
