// Command keelson checks, plans, rehearses and deploys the project's stacks.
package main

import (
	"os"

	"github.com/keelson-platform/keelson/command"
	"github.com/keelson-platform/keelson/stacks"
)

func main() { os.Exit(command.Main(stacks.New())) }
