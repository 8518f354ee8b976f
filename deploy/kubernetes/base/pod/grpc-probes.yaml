# The unnamed health service follows the dependencies; a restart would not bring those back.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: snapfind
          startupProbe:
            grpc: {port: 8081, service: liveness}
          livenessProbe:
            grpc: {port: 8081, service: liveness}
          readinessProbe:
            grpc: {port: 8081}
