package stacks

import (
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/operate/adoption"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

const concurrentSearches = 4

// searchClusters finds what new add-ons would meet on the clusters that run, before any add-on is declared. It is the
// program that looks, since only it has the secrets, the ids from AWS and the providers that render charts. The keelson
// command reads the result from the account after its preview. Under plain pulumi the program refuses by itself.
func (d *deployment) searchClusters() error {
	if d.offline || d.ledger.Searched {
		return nil
	}
	met, unread := make([][]*adoption.Adoption, len(d.Clusters)), make([][]ledger.Unread, len(d.Clusters))
	d.laterSearches = map[string]func() error{}
	var all errgroup.Group
	all.SetLimit(concurrentSearches)
	for i, c := range d.Clusters {
		if !d.ledger.Runs(c.Key) {
			continue
		}
		if d.turnOfNodes(c).Waits() { // Pulumi tells the program nothing of the cluster until its ring starts.
			d.laterSearches[c.Key] = sync.OnceValue(func() error {
				alone := *d.ledger
				alone.Adoptions, alone.Unread = d.search(c)
				return d.refuseWhatIsMet(&alone)
			})
			continue
		}
		all.Go(func() error {
			met[i], unread[i] = d.search(c)
			return nil
		})
	}
	_ = all.Wait() // None fails.
	d.ledger.Adoptions, d.ledger.Unread, d.ledger.Searched = slices.Concat(met...), slices.Concat(unread...), true
	if accounted.From(d.ctx) != nil {
		return nil
	}
	return d.refuseWhatIsMet(d.ledger)
}

func (d *deployment) search(c *Cluster) ([]*adoption.Adoption, []ledger.Unread) {
	t := d.targets[c.Key]
	return t.Search(d.ctx, c.Helm.Cluster, slices.Concat(t.Arrivals(d.ctx, Helm, c.Helm), t.Arrivals(d.ctx, c.Delivery, c.GitOps)))
}

// refuseWhatIsMet lets a preview through that could not look, since its caller may have fewer rights than a deployer.
func (d *deployment) refuseWhatIsMet(account *ledger.Account) error {
	if text := account.Met(); text != "" {
		if err := d.ctx.Log.Warn(text, nil); err != nil {
			return err
		}
	}
	refusals := account.AdoptionRefusals(ledger.Allowed{Beside: d.options.InstallBeside})
	return ledger.Refuse(slices.DeleteFunc(refusals, func(r ledger.Refusal) bool { return !r.Fatal && d.ctx.DryRun() }))
}
