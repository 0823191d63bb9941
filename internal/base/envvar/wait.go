package envvar

import (
	"cmp"
	"fmt"
	"os"
	"time"
)

// Wait returns how long a hook may wait: for a cluster's add-ons, or for its load balancers and nodes to go.
func Wait() (time.Duration, error) {
	limit, err := time.ParseDuration(cmp.Or(os.Getenv(AddonWait), "30m"))
	if err != nil {
		return 0, fmt.Errorf("%s: %w", AddonWait, err)
	}
	return limit, nil
}
