package kube

import (
	"context"
	"fmt"
	"net/http"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Knock returns nil if the API server of a kubeconfig answers at all. It does not sign in, so a refusal is an answer.
func Knock(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	if err != nil {
		return fmt.Errorf("read the kubeconfig: %w", err)
	}
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(config))
	if err != nil {
		return fmt.Errorf("set up the connection to %s: %w", config.Host, err)
	}
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, config.Host+"/livez", nil)
	if err != nil {
		return fmt.Errorf("make a request to %s: %w", config.Host, err)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close() // Only the status counts.
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("%s says %s", config.Host, response.Status)
	}
	return nil
}
