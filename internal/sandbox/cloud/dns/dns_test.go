package dns

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"
)

var example = Zones{
	"example.com.": {
		{"example.com.", "NS", []string{"ns-2048.awsdns-64.com"}},
		{"dev.example.com", "NS", []string{"ns-2048.awsdns-64.com"}},
		{"gone.example.com.", "NS", []string{"ns-2048.awsdns-64.com"}},
		{"hidden.dev.example.com.", "TXT", []string{`"in the parent"`}},
		{"alias.example.com.", "CNAME", []string{"_acme-challenge.dev.example.com"}},
		{"loop.example.com.", "CNAME", []string{"loop.example.com."}},
		{"www.example.com.", "A", []string{"203.0.113.1"}},
	},
	"dev.example.com.": {
		{"dev.example.com.", "NS", []string{"ns-2049.awsdns-65.net"}},
		{"_acme-challenge.dev.example.com.", "TXT", []string{`"one"`}},
		{"_acme-challenge.dev.example.com.", "TXT", []string{`"t" "wo"`}},
	},
	"stage.example.com.": {{"_acme-challenge.stage.example.com.", "TXT", []string{`"not delegated"`}}},
}

// resolver returns Go's own resolver, which asks a server for example over that network, and no other.
func resolver(t *testing.T, network string) *net.Resolver {
	server := Server(func(context.Context, string) (Zones, error) { return example, nil })
	packets, udpErr := net.ListenPacket("udp", "127.0.0.1:0")
	streams, tcpErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(udpErr, tcpErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = packets.Close(), streams.Close() })
	go server.ServeUDP(t.Context(), packets)
	go server.ServeTCP(t.Context(), streams)
	address := map[string]net.Addr{"udp": packets.LocalAddr(), "tcp": streams.Addr()}[network].String()
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
}

func TestTextIsFoundWhereDelegationsLead(t *testing.T) {
	for _, network := range []string{"udp", "tcp"} {
		r := resolver(t, network)
		for _, name := range []string{"_acme-challenge.dev.example.com.", "_ACME-challenge.Dev.example.com.", "alias.example.com."} {
			if got, err := r.LookupTXT(t.Context(), name); !slices.Equal(got, []string{"one", "two"}) {
				t.Errorf("%s over %s: got %q, %v", name, network, got, err)
			}
		}
		for name, absent := range map[string]bool{
			"_acme-challenge.stage.example.com.": true, "hidden.dev.example.com.": true, "example.org.": true, "notexample.com.": true,
			"a.gone.example.com.": false, "loop.example.com.": false, // These fail instead.
		} {
			got, err := r.LookupTXT(t.Context(), name)
			if failure, ok := errors.AsType[*net.DNSError](err); !ok || failure.IsNotFound != absent {
				t.Errorf("%s over %s: got %q, %v", name, network, got, err)
			}
		}
	}
}

func TestOnlyNameServersHaveAnAddress(t *testing.T) {
	r := resolver(t, "udp")
	servers, err := r.LookupNS(t.Context(), "dev.example.com.")
	if len(servers) != 1 || servers[0].Host != "ns-2049.awsdns-65.net." {
		t.Fatalf("got %v, %v", servers, err)
	}
	if got, err := r.LookupHost(t.Context(), servers[0].Host); !slices.Equal(got, []string{"127.0.0.1"}) {
		t.Errorf("the name server is at %v, %v", got, err)
	}
	if got, err := r.LookupHost(t.Context(), "www.example.com."); err == nil {
		t.Errorf("a record leads to %v", got)
	}
}
