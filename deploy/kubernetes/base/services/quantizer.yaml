apiVersion: apps/v1
kind: Deployment
metadata:
  name: quantizer
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quantizer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: quantizer}
    spec:
      containers:
        - name: snapfind
          args: [serve, quantizer]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: quantizer
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: quantizer}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: quantizer
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: quantizer}
  maxReplicas: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: quantizer
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: quantizer}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
