// Package subnets divides a VPC's range into fixed slots, so that a subnet's range depends only on the VPC's range,
// its tier and its zone's letter. The layout is state: changing it replaces subnets.
//
// The range is cut into eighths. The first six are the private subnets of zones a to f. The seventh holds the public
// subnets and the last the control planes', each cut into eighths again.
package subnets

import (
	"encoding/binary"
	"fmt"
	"net/netip"
)

// The prefix lengths that a VPC may have. AWS allows none shorter, and a longer one leaves too little room for pods.
const (
	ShortestPrefix = 16
	LongestPrefix  = 20
)

const (
	publicEighth       = 6
	controlPlaneEighth = 7
)

// Zone holds the ranges of one availability zone.
type Zone struct {
	Name string
	// Letter is the last letter of the name.
	Letter                        string
	Private, Public, ControlPlane netip.Prefix
}

// CheckRange says why a range cannot be divided.
func CheckRange(vpc netip.Prefix) error {
	if !vpc.Addr().Is4() || vpc.Bits() < ShortestPrefix || vpc.Bits() > LongestPrefix || vpc != vpc.Masked() {
		return fmt.Errorf("%s is not an IPv4 network from /%d to /%d", vpc, ShortestPrefix, LongestPrefix)
	}
	return nil
}

// Plan returns the ranges of a zone.
func Plan(vpc netip.Prefix, zone string) (Zone, error) {
	if err := CheckRange(vpc); err != nil {
		return Zone{}, err
	}
	letter := zone[max(0, len(zone)-1):]
	if letter < "a" || letter > "f" {
		return Zone{}, fmt.Errorf("zone %q does not end in a letter from a to f", zone)
	}
	slot := uint32(letter[0] - 'a')
	return Zone{
		Name:         zone,
		Letter:       letter,
		Private:      eighth(vpc, slot),
		Public:       eighth(eighth(vpc, publicEighth), slot),
		ControlPlane: eighth(eighth(vpc, controlPlaneEighth), slot),
	}, nil
}

func eighth(p netip.Prefix, index uint32) netip.Prefix {
	bits, address := p.Bits()+3, p.Addr().As4()
	binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])+index<<(32-bits))
	return netip.PrefixFrom(netip.AddrFrom4(address), bits)
}
