package statestore

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	root     = `{"urn": "urn:pulumi:dev::keelson::pulumi:pulumi:Stack::keelson-dev", "type": "pulumi:pulumi:Stack"}`
	provider = `{"urn": "urn:pulumi:dev::keelson::pulumi:providers:aws::aws", "type": "pulumi:providers:aws", "id": "p"}`
	vpcURN   = "urn:pulumi:dev::keelson::aws:ec2/vpc:Vpc::network/vpc"
)

func vpc(more string) string {
	return `{"urn": "` + vpcURN + `", "type": "aws:ec2/vpc:Vpc", "provider": "urn:pulumi:dev::keelson::pulumi:providers:aws::aws::p",
		"parent": "urn:pulumi:dev::keelson::pulumi:pulumi:Stack::keelson-dev", "inputs": {"big": 12345678901234567890}` + more + `}`
}

func checkpointOf(pending string, resources ...string) string {
	return `{"version": 3, "checkpoint": {"latest": {"secrets_providers": {"type": "cloud", "state": {"url": "awskms://key"}},
		"resources": [` + strings.Join(resources, ",") + `], "pending_operations": [` + pending + `]}}}`
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestDamageIsNamed(t *testing.T) {
	sound := checkpointOf("", root, provider, vpc(`, "id": "vpc-1"`))
	for name, c := range map[string]struct{ content, damage string }{
		"sound":                 {sound, ""},
		"compressed":            {zipped(sound), ""},
		"a new stack":           {`{"version": 3, "checkpoint": {"stack": "organization/keelson/dev"}}`, ""},
		"in mid-replacement":    {checkpointOf("", root, provider, vpc(`, "id": "vpc-2"`), vpc(`, "id": "vpc-1", "delete": true`)), ""},
		"empty":                 {"", "0 bytes cannot be decoded"},
		"truncated":             {sound[:100], "cannot be decoded"},
		"without its checksum":  {zipped(sound)[:len(zipped(sound))-4], "cannot be decoded"},
		"an export":             {`{"version": 3, "deployment": {}}`, "not a checkpoint"},
		"another stack's":       {strings.ReplaceAll(sound, ":dev::", ":prod::"), "the stack prod"},
		"a resource twice":      {checkpointOf("", root, provider, vpc(""), vpc("")), "network/vpc is in it twice"},
		"without a provider":    {checkpointOf("", root, vpc("")), "lacks its provider"},
		"without a parent":      {checkpointOf("", provider, vpc("")), "does not come before it"},
		"a resource of no name": {checkpointOf("", "{}"), "no URN"},
		"a nameless operation":  {checkpointOf(`{"type": "creating"}`, root), "names no resource"},
	} {
		if got := parse([]byte(c.content), "dev").Damage; !strings.Contains(got, c.damage) || (got == "") != (c.damage == "") {
			t.Errorf("%s: %q, want %q", name, got, c.damage)
		}
	}
}

func TestAnEditKeepsTheCompressionAndEveryValue(t *testing.T) {
	c := &Checkpoint{content: []byte(zipped(checkpointOf(`{"type": "creating", "resource": `+vpc("")+`}`, root, provider, vpc(""))))}
	content, err := c.edited(func(latest fields) error {
		delete(latest, "pending_operations")
		return nil
	})
	var plain json.RawMessage
	if err != nil || json.Valid(content) || codecOf(content).Unmarshal(content, &plain) != nil || !bytes.Contains(plain, []byte("12345678901234567890")) {
		t.Fatalf("%v: %s", err, plain)
	}
	if after := parse(content, "dev"); len(after.Pending) > 0 || len(after.Resources) != 3 || after.SecretsProvider != "awskms://key" {
		t.Errorf("%+v", after)
	}
}

func TestOnlyAnUnrecordedCreationOnAWSStopsAnUpdate(t *testing.T) {
	creation := `{"type": "creating", "resource": ` + vpc("") + `}`
	for name, c := range map[string]struct {
		content string
		stops   bool
	}{
		"a VPC":               {checkpointOf(creation, root, provider), true},
		"created again since": {checkpointOf(creation, root, provider, vpc("")), false},
		"a deletion":          {checkpointOf(strings.Replace(creation, "creating", "deleting", 1), root, provider), false},
		"in a cluster":        {checkpointOf(strings.ReplaceAll(creation, "aws:ec2/vpc:Vpc", "kubernetes:core/v1:Secret"), root, provider), false},
	} {
		guard := (&Store{}).Guard(parse([]byte(c.content), "dev"))
		if err := guard.Unsettled(); (err != nil) != c.stops || !strings.Contains(guard.Interrupted(), "network/vpc") {
			t.Errorf("%s: %v, and it says %q", name, err, guard.Interrupted())
		}
	}
}

func TestTheHistoryHasTheCallerAndNoSetting(t *testing.T) {
	r := (&Store{caller: "arn:aws:iam::111111111111:user/ci"}).newRecord("update", unfinished, "")
	entry, id, err := parseUpdate([]byte(zipped(`{"kind": "update", "result": "failed", "config": {"keelson:token": "hunter2"},
		"resourceChanges": {"same": 9, "create": 2}, "environment": {"git.head": "abc", "exec.agent": "` + r.agent() + `"}}`)))
	shown, _ := json.Marshal(entry)
	if err != nil || id != r.id() || entry.Caller != r.Caller || entry.Commit != "abc" || len(entry.Changes) != 1 || bytes.Contains(shown, []byte("hunter2")) {
		t.Errorf("%v: %s, of record %s", err, shown, id)
	}
}

func TestAHolderIsLookedForOnThisMachineOnly(t *testing.T) {
	host, _ := os.Hostname()
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	wants := map[lockFile]string{
		{Hostname: host, PID: os.Getpid(), Program: filepath.Base(os.Args[0])}: Running,
		{Hostname: host, PID: ended.Process.Pid}:                               Ended,
		{Hostname: "elsewhere", PID: ended.Process.Pid}:                        Unknown,
		{Hostname: host}: Unknown,
	}
	if _, err := os.Stat("/proc/self"); err == nil {
		wants[lockFile{Hostname: host, PID: os.Getpid()}] = Ended // another program has Pulumi's id now
	}
	for file, want := range wants {
		if got := file.process(); got != want {
			t.Errorf("%+v is %s, want %s", file, got, want)
		}
	}
}
