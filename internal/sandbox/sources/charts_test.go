package sources

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

var demo = Chart{Name: "demo", Version: "v1.2.3", CRDs: []CRD{
	{Group: "example.com", Kind: "Widget", Plural: "widgets", Versions: []string{"v1", "v1beta1"}, Namespaced: true},
}}

const demoFile = "/demo-v1.2.3.tgz"

func (f *fixture) realDemo() (dir, archive string) {
	content, err := tarball("demo", chartdir.Files{
		"Chart.yaml": []byte("{apiVersion: v2, name: demo, version: 1.2.3}"), "templates/a.yaml": nil,
	})
	f.must(err)
	return f.write(f.TempDir(), map[string]string{"demo-1.2.3.tgz": string(content)}), string(content)
}

func TestARealChartIsServedAsItIs(t *testing.T) {
	f := newFixture(t)
	dir, archive := f.realDemo()
	published := f.publish(Content{ChartDir: dir, Charts: []Chart{demo, {Name: "other", Version: "1.0.0"}, demo}})
	_, served := f.get(published.ChartsURL + demoFile)
	f.equal("archive", served, archive)
	f.equal("stand-ins", strings.Join(published.StandIns, " "), "other")
}

func TestStandInsAreTheSameInEverySandbox(t *testing.T) {
	var archives []string
	for range 2 {
		f := newFixture(t)
		status, archive := f.get(f.publish(Content{Charts: []Chart{demo}}).ChartsURL + demoFile)
		f.equal("status", http.StatusText(status), "OK")
		archives = append(archives, archive)
	}
	if archives[0] != archives[1] {
		t.Error("the archives differ")
	}
}

func TestAChartThatChangesGetsAnotherAddressThanTheCachedOne(t *testing.T) {
	f := newFixture(t)
	dir, archive := f.realDemo()
	standIn, complete := Content{Charts: []Chart{demo}}, Content{Charts: []Chart{demo}, ChartDir: dir}
	first := f.publish(standIn).ChartsURL
	_, before := f.get(first + demoFile)
	second := f.publish(complete).ChartsURL
	_, replaced := f.get(second + demoFile)
	_, after := f.get(first + demoFile)
	f.equal("at the new address", replaced, archive)
	f.equal("at the old address", after, before)

	old := f.url
	f.restart()
	f.equal("address of the real chart", f.publish(complete).ChartsURL, strings.Replace(second, old, f.url, 1))
	f.equal("address of the stand-in", f.publish(standIn).ChartsURL, strings.Replace(first, old, f.url, 1))
}

func TestStacksThatPublishAtOnceShareOneRepository(t *testing.T) {
	f := newFixture(t)
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if _, err := f.server.Publish(t.Context(), f.url, Content{Charts: []Chart{{Name: "demo", Version: fmt.Sprint("1.0.", i)}}}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	_, index := f.get(f.publish(Content{}).ChartsURL + "/index.yaml")
	if n := strings.Count(index, "digest:"); n != 8 {
		t.Errorf("the index lists %d charts:\n%s", n, index)
	}
}

func TestABadDeclarationIsRefused(t *testing.T) {
	f := newFixture(t)
	f.refuses(Content{Charts: []Chart{{Name: "a/b", Version: "1.0.0"}}}, "not a chart's name")
	f.refuses(Content{Charts: []Chart{{Name: "a", Version: "latest"}}}, "pin one")
	f.refuses(Content{Charts: []Chart{{Name: "a", Version: "1.0.0", CRDs: []CRD{{Kind: "A"}}}}}, "needs a group")
	f.refuses(Content{Charts: []Chart{{Name: "a", Version: "1.0.0", CRDSwitch: "crds."}}}, "not a path")
}

func TestOnlyChartsAreServedFromTheFolder(t *testing.T) {
	f := newFixture(t)
	f.publish(Content{Charts: []Chart{demo}})
	f.write(f.dir, map[string]string{"private": "hidden"})
	for _, path := range []string{"/charts/%2E%2E/private", "/charts/1/..%2F..%2Fprivate", "/git/private"} {
		if status, body := f.get(f.url + path); status == http.StatusOK || body == "hidden" {
			t.Errorf("%s was served", path)
		}
	}
}
