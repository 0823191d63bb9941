package tests

import (
	"flag"
	"strconv"
	"strings"
	"testing"
)

var peerProgram = flag.String("peer", "", "the program that the previews are compared with, as docs/performance.md describes")

// peer is another tool on the AWS of a project's sandbox.
type peer struct{ *project }

// newPeer readies the peer for n clusters. It returns nil without -peer.
func newPeer(b *testing.B, p *project, n int) *peer {
	if *peerProgram == "" {
		return nil
	}
	variables := p.inShell("dev", `env | grep -E '^(AWS_|NO_PROXY=)'`).exits(0, "AWS_ENDPOINT_URL")
	other := &peer{&project{t: b, dir: b.TempDir(), env: append(strings.Fields(variables), withoutPrefix(p.env, "AWS_")...)}}
	other.startProgram(*peerProgram, "prepare", strconv.Itoa(n)).exits(0)
	return other
}

// race previews and has the peer plan, in turns, and reports the ratio of their median times.
func (other *peer) race(b *testing.B, p *project) {
	var ours, theirs []cost
	for range runsOfEach {
		theirs = append(theirs, costOf(func() *run { return other.startProgram(*peerProgram, "plan") }, 0))
		ours = append(ours, p.measure("preview", "dev", "--sandbox"))
	}
	medianOf(ours).report(b)
	b.ReportMetric(medianOf(theirs).wall.Seconds(), "peer-s")
	b.ReportMetric(medianOf(ours).wall.Seconds()/medianOf(theirs).wall.Seconds(), "time/peer")
}
