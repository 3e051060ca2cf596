{{- range $service, $port := include "fairseed.ports" . | fromYaml }}
{{- $this := dict "root" $ "service" $service }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "fairseed.metadata" $this | nindent 2 }}
spec:
  {{- if ne $service "orchestrator" }}
  clusterIP: None  # The name resolves to every replica, and gRPC balances over them.
  {{- end }}
  selector:
    {{- include "fairseed.labels" $this | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $port }}, targetPort: grpc}
    - {name: metrics, port: 7470, targetPort: metrics}
{{- end }}
