package stackfile

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/late"
)

func (d Decoder) decodeScalar(c Cursor, v reflect.Value) {
	if c.node.kind == secretNode && d.Secrets && v.Kind() == reflect.String {
		v.SetString(late.Secret(c.Key()))
		return
	}
	if !c.is(scalarNode) {
		return
	}
	// `pulumi config set` quotes numbers and booleans, and with --path unquotes them, so both forms are read.
	text := c.node.text
	switch {
	case v.Kind() == reflect.String:
		if c.node.tag == floatTag || c.node.tag == intTag && !plainInteger(text) {
			c.Reject("quote it: "+strconv.Quote(text), "YAML reads %s as a number, which can lose digits", text)
			return
		}
		c.warnOfDate()
		v.SetString(text)
	case v.Kind() == reflect.Bool && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		v.SetBool(strings.EqualFold(text, "true"))
	case v.Kind() == reflect.Bool:
		c.Reject("write true or false", "%q is no boolean", text)
	default:
		setNumber(c, v)
	}
}

func setNumber(c Cursor, v reflect.Value) {
	text := c.node.text
	whole, _ := strconv.ParseInt(text, 10, 64) // used only when plainInteger says that it parses
	fraction, err := strconv.ParseFloat(text, 64)
	switch {
	case v.CanInt() && plainInteger(text) && !v.OverflowInt(whole):
		v.SetInt(whole)
	case v.CanUint() && plainInteger(text) && whole >= 0 && !v.OverflowUint(uint64(whole)):
		v.SetUint(uint64(whole))
	case v.CanFloat() && err == nil && !math.IsNaN(fraction) && !math.IsInf(fraction, 0):
		v.SetFloat(fraction)
	default:
		c.Reject("write a number in plain digits, without a unit or leading zeros", "%q is not a number that fits here", text)
	}
}

// plainInteger reports whether text survives being read as a number and written again.
func plainInteger(text string) bool {
	n, err := strconv.ParseInt(text, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == text
}

// plainFraction is plainInteger for any number.
func plainFraction(text string) bool {
	n, err := strconv.ParseFloat(text, 64)
	return err == nil && math.Abs(n) < maxExactInteger && strconv.FormatFloat(n, 'f', -1, 64) == text
}

func (c Cursor) warnOfDate() {
	if c.node.tag == dateTag {
		c.Warn("quote it: "+strconv.Quote(c.node.text), "YAML reads %s as a date, which any `pulumi config set` rewrites in another form", c.node.text)
	}
}
