apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  template:
    spec:
      containers:
        - name: snapfind
          env:
            - {name: SNAPFIND_TLS_CERT, value: /tls/tls.crt}
            - {name: SNAPFIND_TLS_KEY, value: /tls/tls.key}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
          startupProbe:
            httpGet: {scheme: HTTPS}
          livenessProbe:
            httpGet: {scheme: HTTPS}
          readinessProbe:
            httpGet: {scheme: HTTPS}
      volumes:
        - name: tls
          secret: {secretName: gateway-tls, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local # keeps each client's address
  ports:
    - {name: https, port: 443, targetPort: http}
    - {name: grpc, port: 8443, targetPort: grpc}
    - $patch: replace
