{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson (merge (include "fairseed.release" . | fromYaml) .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "fairseed.release" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 15s
      relabelings:  # The dashboards and the alerts know a service as the job fairseed-NAME.
        - sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: fairseed-$1
{{- end }}
