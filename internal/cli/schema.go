package cli

import (
	"github.com/spf13/cobra"

	"github.com/keelson-platform/keelson/internal/offline/schema"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of stack files, with this program's add-ons, for editors", Args: usageArgs(0),
		Example: "  keelson schema > " + schema.FileName,
		RunE: func(*cobra.Command, []string) error {
			encoded, err := schema.JSON(a.program, a.dir)
			if err == nil {
				_, err = a.out.Write(encoded)
			}
			return err
		},
	}
}
