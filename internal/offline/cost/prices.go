package cost

import (
	_ "embed"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// hours is how many a month has on average.
const hours = 730

// table is written by ./generate. It has a column for each region, and names them in the row "item".
//
//go:embed prices.txt
var table string

var rows = sync.OnceValue(func() map[string]string {
	byItem := map[string]string{}
	for line := range strings.Lines(table) {
		item, cells, _ := strings.Cut(line, " ")
		byItem[item] = cells
	}
	return byItem
})

// source says whose prices the table has, and of when.
func source() string {
	first, _, _ := strings.Cut(table, "\n")
	return strings.TrimPrefix(first, "# ")
}

// listPrice never takes one region's price for another's.
func listPrice(item, region string) (price float64, found bool) {
	column, cells := slices.Index(strings.Fields(rows()["item"]), region), strings.Fields(rows()[item])
	if column < 0 || column >= len(cells) {
		return 0, false
	}
	price, err := strconv.ParseFloat(cells[column], 64)
	return price, err == nil
}

// USD is an amount of US dollars.
type USD float64

func (d USD) round() USD { return USD(math.Round(float64(d)*100) / 100) }

func (d USD) String() string {
	text := fmt.Sprintf("%.2f", math.Abs(float64(d)))
	for i := len(text) - len("000.00"); i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if d < 0 {
		return "-$" + text
	}
	return "$" + text
}

func (d USD) signed() string {
	if d < 0 {
		return d.String()
	}
	return "+" + d.String()
}
