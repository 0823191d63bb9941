// Package dns stands in for the internet's DNS, as far as a DNS-01 challenge needs it. It answers for TXT, CNAME, NS and
// SOA records from Route53's public zones, and never asks another server. The only address that it gives is 127.0.0.1,
// for Route53's name servers, so no answer leads a client beyond loopback.
package dns

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

// maxAliases ends a loop of CNAME records.
const maxAliases = 8

var (
	nameServer = regexp.MustCompile(`^ns-\d+\.awsdns-\d+\.(com|net|org|co\.uk)\.$`)
	quoted     = regexp.MustCompile(`"([^"]*)"`)
)

// Server answers from the zones that it returns for a canonical name.
type Server func(ctx context.Context, name string) (Zones, error)

// ServeUDP answers until conn is closed.
func (s Server) ServeUDP(ctx context.Context, conn net.PacketConn) {
	for {
		query := make([]byte, 4096)
		size, client, err := conn.ReadFrom(query)
		if err != nil {
			return
		}
		go func() {
			if answer, err := s.answer(ctx, query[:size]); err == nil {
				_, _ = conn.WriteTo(answer, client) // A client that hears nothing asks again.
			}
		}()
	}
}

// ServeTCP answers until listener is closed.
func (s Server) ServeTCP(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			for s.exchange(ctx, conn) == nil {
			}
		}()
	}
}

// exchange answers one query on a stream, where each message follows its length.
func (s Server) exchange(ctx context.Context, conn net.Conn) error {
	var size uint16
	if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
		return err
	}
	query := make([]byte, size)
	if _, err := io.ReadFull(conn, query); err != nil {
		return err
	}
	answer, err := s.answer(ctx, query)
	if err != nil {
		return err
	}
	_, err = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
	return err
}

func (s Server) answer(ctx context.Context, query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{Questions: []dnsmessage.Question{question}, Header: dnsmessage.Header{
		ID: header.ID, Response: true, Authoritative: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true,
	}}
	if err := s.resolve(ctx, &reply, Canonical(question.Name.String()), question.Type); err != nil {
		slog.Warn("cannot answer a DNS query", "name", question.Name, "error", err)
		reply.RCode, reply.Answers = dnsmessage.RCodeServerFailure, nil
	}
	return reply.Pack()
}

// resolve adds the answers for name to reply, and follows aliases as a resolver would.
func (s Server) resolve(ctx context.Context, reply *dnsmessage.Message, name string, asked dnsmessage.Type) error {
	kind := strings.TrimPrefix(asked.String(), "Type")
	if nameServer.MatchString(name) {
		if asked == dnsmessage.TypeA {
			return add(reply, name, &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}})
		}
		return nil
	}
	zones, err := s(ctx, name)
	if err != nil {
		return err
	}
	records, err := zones.holder(name)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(records, func(r Record) bool { return Within(Canonical(r.Name), name) }) {
		reply.RCode = dnsmessage.RCodeNameError
		return nil
	}
	if alias := values(records, name, "CNAME"); len(alias) > 0 && kind != "CNAME" {
		if len(reply.Answers) == maxAliases {
			return fmt.Errorf("more than %d aliases lead to %s", maxAliases, name)
		}
		if err := addValue(reply, name, "CNAME", alias[0]); err != nil {
			return err
		}
		return s.resolve(ctx, reply, Canonical(alias[0]), asked)
	}
	for _, value := range values(records, name, kind) {
		if err := addValue(reply, name, kind, value); err != nil {
			return err
		}
	}
	return nil
}

// addValue adds a value in Route53's notation, unless it is of a type that is not served.
func addValue(reply *dnsmessage.Message, name, kind, value string) error {
	if kind == "TXT" {
		var text dnsmessage.TXTResource
		for _, part := range quoted.FindAllStringSubmatch(value, -1) {
			text.TXT = append(text.TXT, part[1])
		}
		return add(reply, name, &text)
	}
	first, _, _ := strings.Cut(value, " ")
	host, err := dnsmessage.NewName(Canonical(first))
	if err != nil {
		return err
	}
	switch kind {
	case "CNAME":
		return add(reply, name, &dnsmessage.CNAMEResource{CNAME: host})
	case "NS":
		return add(reply, name, &dnsmessage.NSResource{NS: host})
	case "SOA": // Clients look only for its presence, which marks a zone's top.
		return add(reply, name, &dnsmessage.SOAResource{NS: host, MBox: host})
	}
	return nil
}

// add gives the answer no time to live, so that nobody caches it.
func add(reply *dnsmessage.Message, name string, body dnsmessage.ResourceBody) error {
	owner, err := dnsmessage.NewName(name)
	header := dnsmessage.ResourceHeader{Name: owner, Class: dnsmessage.ClassINET}
	reply.Answers = append(reply.Answers, dnsmessage.Resource{Header: header, Body: body})
	return err
}
