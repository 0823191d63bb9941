package cost

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/keelson-platform/keelson/internal/offline/comment"
)

// Change is how two estimates of the same day differ.
type Change struct {
	Before USD `json:"before"`
	After  USD `json:"after"`
	// Complete is false if either side has an item without a price.
	Complete bool         `json:"complete"`
	Items    []ItemChange `json:"items"`
	Prices   string       `json:"prices"`
}

// ItemChange is an item whose quantity changes.
type ItemChange struct {
	Name   string `json:"name"`
	Region string `json:"region"`
	Before int    `json:"before"`
	After  int    `json:"after"`
	// Monthly is the difference. It is nil for an item without a price, and NoPrice then says why.
	Monthly *USD   `json:"monthly"`
	NoPrice string `json:"noPrice,omitempty"`
}

// Compare lists the items that change, and those that are gone last.
func Compare(before, after Estimate) Change {
	c := Change{Before: before.Monthly, After: after.Monthly, Complete: before.Complete && after.Complete, Items: []ItemChange{}, Prices: after.Prices}
	for _, item := range slices.Concat(after.Items, before.Items) {
		was, now := before.find(item), after.find(item)
		if was.Quantity == now.Quantity || item == was && now.Quantity > 0 { // One that stays has been listed already.
			continue
		}
		changed := ItemChange{Name: item.Name, Region: item.Region, Before: was.Quantity, After: now.Quantity, NoPrice: item.NoPrice}
		if item.Monthly != nil {
			changed.Monthly = new((now.amount() - was.amount()).round())
		}
		c.Items = append(c.Items, changed)
	}
	return c
}

// find returns an empty item if the estimate has none like this.
func (e Estimate) find(like *Item) *Item {
	if i := slices.IndexFunc(e.Items, func(item *Item) bool { return item.Name == like.Name && item.Region == like.Region }); i >= 0 {
		return e.Items[i]
	}
	return &Item{}
}

// Section shows the change to people. It is empty if no item changes.
func (c Change) Section() comment.Section {
	heading := "Fixed costs a month, %s to %s (%s)"
	if !c.Complete {
		heading += ", without what has no price"
	}
	s := comment.Section{Heading: comment.Say(heading, c.Before.String(), c.After.String(), (c.After - c.Before).round().signed())}
	say := func(line string) {
		s.Entries = append(s.Entries, comment.Entry{Line: line, Class: comment.Class{Rank: 2, Name: "costs"}})
	}
	for _, item := range c.Items {
		amount := "no price, since " + item.NoPrice
		if item.Monthly != nil {
			amount = item.Monthly.signed()
		}
		sign := map[int]string{1: "+", -1: "-"}[cmp.Compare(item.After, item.Before)]
		say(fmt.Sprintf("%s %s in %s, %d to %d: %s", sign, item.Name, item.Region, item.Before, item.After, amount))
	}
	if len(c.Items) > 0 {
		say("  At " + c.Prices + ". `keelson cost` says what is left out.")
	}
	return s
}
