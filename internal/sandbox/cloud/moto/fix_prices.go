package moto

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"

	"github.com/keelson-platform/keelson/internal/base/instancetype"
)

const spotShare = 0.4

// hourlyPrice is made up. It only has to grow with an instance, so that whoever looks for the cheapest takes a small one.
func hourlyPrice(t instancetype.Type) float64 {
	price := 0.03*float64(t.VCPUs) + 0.004*float64(t.MemoryMiB)/1024
	if t.Accelerator != "" {
		return 3 * price
	}
	return price
}

// servePriceList stands in for the Price List's GetProducts, which moto lacks. Whatever the filters, it lists the
// instance types.
func servePriceList(w http.ResponseWriter) error {
	var list []string
	for _, t := range instancetype.All() {
		list = append(list, fmt.Sprintf(`{"product": {"attributes": {"instanceType": "%s.%s"}}, `+
			`"terms": {"OnDemand": {"a": {"priceDimensions": {"a": {"pricePerUnit": {"USD": "%[3]f", "CNY": "%[3]f"}}}}}}}`, t.Family, t.Size, hourlyPrice(t)))
	}
	return json.NewEncoder(w).Encode(map[string][]string{"PriceList": list})
}

var spotOffer = regexp.MustCompile(`<item><instanceType>([^<]+)(.*?<spotPrice>)[^<]+(.*?</item>)`)

// priceSpotOffers replaces the one price that moto asks for every type.
func (*Client) priceSpotOffers(_ context.Context, e *exchange) error {
	e.answer = spotOffer.ReplaceAllStringFunc(e.answer, func(offer string) string {
		parts := spotOffer.FindStringSubmatch(offer)
		t, known := instancetype.Lookup(parts[1])
		if !known {
			return ""
		}
		return fmt.Sprintf("<item><instanceType>%s%s%f%s", parts[1], parts[2], spotShare*hourlyPrice(t), parts[3])
	})
	return nil
}
