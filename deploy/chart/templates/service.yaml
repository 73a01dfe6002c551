apiVersion: v1
kind: Service
metadata:
  {{- include "trustmap.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "trustmap.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ .Values.metrics.port }}
      targetPort: metrics
      appProtocol: http
