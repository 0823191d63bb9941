package teardown

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// withoutHeld drops the TXT records that a controller deletes when Clear deletes the objects that hold their texts.
func (s *Stack) withoutHeld(ctx context.Context, records []record) ([]record, error) {
	if len(records) == 0 {
		return nil, nil
	}
	var lock sync.Mutex
	err := s.each(func(_ int, c Cluster) error {
		texts, err := c.heldTexts(ctx)
		if err != nil {
			return fmt.Errorf("cannot tell which DNS records are those of cluster %s: %w", c.Key, err)
		}
		lock.Lock()
		defer lock.Unlock()
		records = slices.DeleteFunc(records, func(r record) bool {
			return r.Type == "TXT" && len(r.ResourceRecords) == 1 && slices.Contains(texts, strings.Trim(r.ResourceRecords[0].Value, `"`))
		})
		return nil
	})
	return records, err
}

func (c Cluster) heldTexts(ctx context.Context) (texts []string, err error) {
	if c.Kubeconfig == "" {
		return nil, nil
	}
	client, err := kube.Connect(c.Kubeconfig)
	if err != nil {
		return nil, err
	}
	d := declaredBy(c.Addons)
	for _, clearing := range slices.Concat(d.beforeLoadBalancers, d.afterLoadBalancers) {
		if clearing.RecordField == "" {
			continue
		}
		found, err := list(ctx, client, kindsOf(clearing, d.deletes)...)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			if text := recordOf(clearing, o); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts, nil
}
