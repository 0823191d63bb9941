{{- $labels := include "argocd.labels" (list . "server" "server") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "argocd.prefix" . }}-server
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ $labels }}
spec:
  selector: {{ pick (fromJson $labels) "app.kubernetes.io/name" "app.kubernetes.io/instance" | toJson }}
  ports:
    - {name: http, port: 80, targetPort: {{ .Values.server.containerPorts.server }} }
    - {name: https, port: 443, targetPort: {{ .Values.server.containerPorts.server }} }
