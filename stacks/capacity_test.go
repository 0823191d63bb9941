package stacks

import (
	"fmt"
	"testing"
)

func TestAStackTooLargeToPreviewIn8GBGetsAWarning(t *testing.T) {
	fleet := func(n int) draft {
		return validDraft("dev").with(`clusters: {hub: {version: "1.35"}, ` + repeated(n-1, `c%d: {version: "1.35"}`) + "}")
	}
	wantProblems(t, newProject(t).valid(fleet(roomyClusters)))
	wantProblems(t, newProject(t).valid(fleet(roomyClusters+1)),
		fmt.Sprintf("warning: clusters: a preview of %d running clusters takes up to 9 GB…the 8 GB of a usual CI runner hold 48…split it", roomyClusters+1))
}
