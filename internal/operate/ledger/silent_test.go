package ledger

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
)

func TestOnlyAClusterThatGivesNoAnswerIsSilent(t *testing.T) {
	answering := func(status int) string {
		return kubetest.Kubeconfig(kubetest.Server(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				t.Error("the knock has signed in")
			}
			w.WriteHeader(status)
		}), `{"token": "secret"}`)
	}
	closed := kubetest.Server(t, http.NotFound)
	closed.Close()
	a := &Account{Before: Inventory{Hubs: []Hub{{Kubeconfig: answering(http.StatusBadGateway)}}, Sites: map[string]Site{
		"fine":      {Kubeconfig: answering(http.StatusOK)},
		"refusing":  {Kubeconfig: answering(http.StatusUnauthorized)},
		"closed":    {Kubeconfig: kubetest.Kubeconfig(closed, "{}")},
		"replacing": {Kubeconfig: answering(http.StatusBadGateway), Replacing: true},
		"new":       {},
	}}}
	if a.Knock(t.Context()); len(a.Silent) != 2 || !a.IsSilent("closed") || a.IsSilent("fine") || !a.IsCutOff("fine") {
		t.Errorf("got %v", a.Silent)
	}
}

func TestAClusterThatHangsIsSilent(t *testing.T) {
	hanging := kubetest.Server(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	a := &Account{Before: Inventory{Sites: map[string]Site{"shop": {Kubeconfig: kubetest.Kubeconfig(hanging, "{}")}}}}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if a.Knock(ctx); len(a.Silent) != 1 || a.IsCutOff("other") || !strings.Contains(a.Silent[0].Reason.Error(), "nothing came from "+hanging.URL) {
		t.Errorf("got %v", a.Silent)
	}
}
