package moto

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// An image's id tells its architecture, so nothing has to be remembered of it.
const armImage, x86Image = "ami-0a64", "ami-0086"

var imageParameter = regexp.MustCompile(`^/aws/service/(eks/optimized-ami|bottlerocket)/.+/image_id$`)

// serveImageParameter answers a call to SSM if it asks for one of EKS's or Bottlerocket's images, which moto lacks.
// Every release exists.
func serveImageParameter(w http.ResponseWriter, r *http.Request, body []byte) (answered bool, err error) {
	var in struct{ Name string }
	if r.Header.Get("X-Amz-Target") != "AmazonSSM.GetParameter" || json.Unmarshal(body, &in) != nil || !imageParameter.MatchString(in.Name) {
		return false, nil
	}
	prefix := x86Image
	if strings.Contains(in.Name, "arm64") {
		prefix = armImage
	}
	id := prefix + fmt.Sprintf("%x", sha256.Sum256([]byte(in.Name)))[:13]
	return true, json.NewEncoder(w).Encode(map[string]map[string]string{"Parameter": {"Name": in.Name, "Type": "String", "Value": id}})
}

// addNamedImages describes the images that a filter names and moto lacks: those of the parameters, and those that
// stack files only name.
func (*Client) addNamedImages(_ context.Context, e *exchange) error {
	e.answer = strings.Replace(e.answer, "<imagesSet/>", "<imagesSet></imagesSet>", 1)
	for _, id := range filterValues(e.form, "image-id") {
		if strings.Contains(e.answer, "<imageId>"+id+"<") {
			continue
		}
		architecture := "x86_64"
		if strings.HasPrefix(id, armImage) {
			architecture = "arm64"
		}
		e.answer = strings.Replace(e.answer, "<imagesSet>", fmt.Sprintf("<imagesSet><item><imageId>%s</imageId><name>sandbox-%[1]s</name>"+
			"<imageState>available</imageState><architecture>%s</architecture></item>", wire.EscapeXML(id), architecture), 1)
	}
	return nil
}

func filterValues(form url.Values, name string) (values []string) {
	for _, filter := range members(form, "Filter", ".Name") {
		if form.Get(filter+".Name") == name {
			for _, value := range members(form, filter+".Value", "") {
				values = append(values, form.Get(value))
			}
		}
	}
	return values
}

// members returns the prefixes of a list's members in a call to EC2, by a field that each of them has.
func members(form url.Values, list, field string) (prefixes []string) {
	for i := 1; form.Has(fmt.Sprintf("%s.%d%s", list, i, field)); i++ {
		prefixes = append(prefixes, fmt.Sprintf("%s.%d", list, i))
	}
	return prefixes
}
