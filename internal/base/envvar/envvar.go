// Package envvar names the environment variables that the program reads.
package envvar

import (
	"os"
	"strings"
)

// List returns the items of a variable that separates them by commas.
func List(name string) []string { return strings.Fields(strings.ReplaceAll(os.Getenv(name), ",", " ")) }

const (
	// Backend must match the stack file's. It is the only way in which a program can know where its state goes.
	Backend = "PULUMI_BACKEND_URL"
	// Charts names a folder of charts, against which values are checked.
	Charts = "KEELSON_CHARTS"
	// ChartMirror replaces keelson:charts.mirror.
	ChartMirror = "KEELSON_CHART_MIRROR"
	// GitOpsRepo replaces keelson:gitops.repo.
	GitOpsRepo = "KEELSON_GITOPS_REPO"
	// AppsLocalOnly leaves out the applications of other repositories, and the previews whose forge is not on loopback.
	AppsLocalOnly = "KEELSON_APPS_LOCAL_ONLY"
	// AddonWait is how long applications wait for their cluster's add-ons, such as 30m.
	AddonWait = "KEELSON_ADDON_WAIT"
	// RepairReleases lists the Helm releases to upgrade even though their inputs are the same, as NAME@REVISION: the
	// name in Pulumi, and the revision that is there now.
	RepairReleases = "KEELSON_REPAIR_RELEASES"
	// RemoveAddons lists the add-ons that an update may uninstall in production, separated by commas.
	RemoveAddons = "KEELSON_REMOVE_ADDONS"
)
