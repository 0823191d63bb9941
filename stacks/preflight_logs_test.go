package stacks

import (
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

// accountWithLogs is a runningAccount with the log group of dev-hub. It notes the log groups that a run declares.
type accountWithLogs struct {
	runningAccount
	group map[string]any

	mu sync.Mutex
	// imports holds the id to import, by the group's name in Pulumi.
	imports map[string]string
}

func (a *accountWithLogs) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) {
	switch args.Token {
	case "aws:cloudwatch/getLogGroups:getLogGroups":
		return resource.NewPropertyMapFromMap(map[string]any{"logGroupNames": []string{"/aws/eks/dev-hub/cluster", "/aws/eks/dev-newer/cluster"}}), nil
	case "aws:cloudwatch/getLogGroup:getLogGroup":
		return resource.NewPropertyMapFromMap(a.group), nil
	}
	return a.runningAccount.Call(args)
}

func (a *accountWithLogs) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if args.TypeToken == urns.LogGroup {
		a.imports[args.Name] = args.RegisterRPC.GetImportId()
	}
	if args.TypeToken == urns.EKSComponent {
		return "", nil, errRegistered
	}
	return args.Name, args.Inputs, nil
}

func TestOnlyALogGroupThatEKSOrTheStackLeftIsImported(t *testing.T) {
	t.Setenv(options.BackendVariable, "s3://example-dev")
	type fields = map[string]any
	const group, refusal = "/aws/eks/dev-hub/cluster", "that this stack did not give it"
	inState := ledger.Thing{Identity: ledger.Identity{Kind: ledger.Data, Name: "hub"}, Within: ledger.Identity{Kind: ledger.Cluster, Name: "hub"}}
	daysOld := func(days int) fields { return fields{"creationTime": time.Now().AddDate(0, 0, -days).UnixMilli()} }
	for name, c := range map[string]struct {
		owner             string
		group             fields
		deployed          []ledger.Thing
		imported, refused string
	}{
		"as EKS makes it":               {group: daysOld(13), imported: group},
		"older than the stack's logs":   {group: daysOld(15), refused: "older than the 14 days"},
		"with the stack's tag":          {group: fields{"tags": fields{stackTag: "dev"}, "retentionInDays": 30}, imported: group},
		"in the state":                  {group: fields{"retentionInDays": 7}, deployed: []ledger.Thing{inState}},
		"of somebody else's cluster":    {owner: "other", refused: "that this stack did not create"},
		"with another stack's tag":      {group: fields{"tags": fields{stackTag: "other"}}, refused: refusal},
		"with somebody's retention":     {group: fields{"retentionInDays": 3653}, refused: refusal},
		"encrypted with somebody's key": {group: fields{"kmsKeyId": "key"}, refused: refusal},
	} {
		t.Run(name, func(t *testing.T) {
			s := newProject(t).valid(validDraft("dev").with(`clusters: {hub: {version: "1.34"}, new: {version: "1.34", delivery: helm}}`))
			account := &accountWithLogs{runningAccount: runningAccount{owner: c.owner}, group: c.group, imports: map[string]string{}}
			err := pulumi.RunErr(func(ctx *pulumi.Context) error {
				return s.Run(accounted.With(ctx, &ledger.Account{Before: ledger.Inventory{Things: c.deployed}}))
			}, pulumi.WithMocks("keelson", s.Name, account))
			want := map[string]string{"hub": c.imported, "new": "", "network/flow-logs": ""}
			if c.refused != "" {
				want = nil
			}
			if err == nil || !strings.Contains(err.Error(), c.refused) || !maps.Equal(account.imports, want) {
				t.Errorf("got the imports %q, want %q: %v", account.imports, want, err)
			}
		})
	}
}
