package stacks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/declare/hooks"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// installed lists a cluster's add-ons as NAME@NAMESPACE, since a move to another namespace uninstalls one too.
func (c *Cluster) installed() []string {
	var all []string
	for _, r := range c.Addons() {
		all = append(all, r.Addon.Name+"@"+r.Addon.Namespace)
	}
	return sortedSet(all)
}

func (c *Cluster) has(matches func(*addon.Addon) bool) bool {
	return slices.ContainsFunc(c.Addons(), func(r *addon.Resolved) bool { return matches(r.Addon) })
}

// checkChange refuses a change of delivery, and in production the loss of an add-on that the options do not name.
func (s *Stack) checkChange(c *Cluster, before hooks.Deployed) error {
	refusal := func(key, fix, format string, args ...any) error {
		return errors.New(Problem{
			File: stackfile.Name(s.Name), Key: stackfile.Namespace + "clusters." + key, Message: fmt.Sprintf(format, args...), Fix: fix,
		}.String())
	}
	handedOver := before.NamesExcept(func(name, _ string) bool { // these are Helm releases whatever the delivery
		return c.has(func(a *addon.Addon) bool { return a.Name == name && a.HubOnly }) || before.Delivery == Flux && name == catalog.Flux.Name
	})
	if before.Delivery != c.Delivery && len(handedOver) > 0 {
		return refusal(c.Key+".delivery",
			fmt.Sprintf("set it back to %s. Then either add a cluster with the new delivery and move the workloads there, "+
				"or disable this cluster's add-ons and run up, change the delivery, and enable them again", before.Delivery),
			"%s cannot take over what %s installed: %s", c.Delivery, before.Delivery, strings.Join(handedOver, ", "))
	}
	unnamed := before.NamesExcept(func(name, namespace string) bool {
		return slices.Contains(s.options.RemoveAddons, name) || slices.Contains(c.installed(), name+"@"+namespace)
	})
	if list := strings.Join(unnamed, ","); s.Profile.Production && list != "" {
		return refusal(c.Key, fmt.Sprintf("if that is meant, pass --remove-addon %s, or set %s=%s for plain pulumi", list, options.RemoveAddonsVariable, list),
			"this would uninstall %s in production", list)
	}
	return nil
}
