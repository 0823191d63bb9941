package subnets

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"
)

func randomVPC(r *rand.Rand) netip.Prefix {
	address := netip.AddrFrom4([4]byte{byte(r.Uint32()), byte(r.Uint32()), byte(r.Uint32()), 0})
	return netip.PrefixFrom(address, ShortestPrefix+r.IntN(LongestPrefix-ShortestPrefix+1)).Masked()
}

// planZones plans n of the six zones, in a random order.
func planZones(t *testing.T, r *rand.Rand, vpc netip.Prefix, n int) map[string]Zone {
	t.Helper()
	zones := map[string]Zone{}
	for _, slot := range r.Perm(6)[:n] {
		name := fmt.Sprintf("us-east-1%c", 'a'+slot)
		zone, err := Plan(vpc, name)
		if err != nil {
			t.Fatal(err)
		}
		zones[name] = zone
	}
	return zones
}

func TestSubnetsLieInsideTheVPCAndNeverOverlap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		vpc := randomVPC(r)
		var all []netip.Prefix
		for _, zone := range planZones(t, r, vpc, 6) {
			all = append(all, zone.Private, zone.Public, zone.ControlPlane)
		}
		for i, subnet := range all {
			// AWS allows no subnet smaller than a /28.
			if !vpc.Contains(subnet.Addr()) || subnet.Bits() <= vpc.Bits() || subnet.Bits() > 28 || subnet != subnet.Masked() {
				t.Fatalf("%s is no subnet of %s", subnet, vpc)
			}
			for _, other := range all[:i] {
				if subnet.Overlaps(other) {
					t.Fatalf("in %s, %s overlaps %s", vpc, subnet, other)
				}
			}
		}
	}
}

func TestAddingOrReorderingZonesMovesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		vpc := randomVPC(r)
		before, after := planZones(t, r, vpc, 1+r.IntN(6)), planZones(t, r, vpc, 6)
		for name, zone := range before {
			if after[name] != zone {
				t.Fatalf("in %s, %v became %v", vpc, zone, after[name])
			}
		}
	}
}

// A change here replaces the subnets of every stack.
func TestTheLayoutIsFixed(t *testing.T) {
	for _, tt := range []struct{ vpc, zone, want string }{
		{"10.10.0.0/16", "us-east-1a", "{us-east-1a a 10.10.0.0/19 10.10.192.0/22 10.10.224.0/22}"},
		{"10.10.0.0/16", "us-east-1f", "{us-east-1f f 10.10.160.0/19 10.10.212.0/22 10.10.244.0/22}"},
		{"172.16.16.0/20", "eu-west-1b", "{eu-west-1b b 172.16.18.0/23 172.16.28.64/26 172.16.30.64/26}"},
	} {
		if got, err := Plan(netip.MustParsePrefix(tt.vpc), tt.zone); err != nil || fmt.Sprint(got) != tt.want {
			t.Errorf("got %v, %v; want %s", got, err, tt.want)
		}
	}
}

func TestRangesAndZonesWithoutASlotAreRefused(t *testing.T) {
	for _, tt := range [][2]string{
		{"10.0.0.0/15", "a"}, {"10.0.0.0/21", "a"}, {"10.0.0.1/16", "a"}, {"fd00::/16", "a"},
		{"10.0.0.0/16", ""}, {"10.0.0.0/16", "us-east-1g"}, {"10.0.0.0/16", "use1-az1"}, {"10.0.0.0/16", "us-east-1A"},
	} {
		if zone, err := Plan(netip.MustParsePrefix(tt[0]), tt[1]); err == nil {
			t.Errorf("%q was planned as %v", tt, zone)
		}
	}
}
