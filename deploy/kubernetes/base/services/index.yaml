apiVersion: apps/v1
kind: Deployment
metadata:
  name: index
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: index}
  template:
    metadata:
      labels: {app.kubernetes.io/name: index}
    spec:
      containers:
        - name: snapfind
          args: [serve, index]
          resources:
            requests: {cpu: 1, memory: 2Gi}
            limits: {memory: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: index
spec:
  clusterIP: None # the gateway sees every replica, and takes them in turn
  selector: {app.kubernetes.io/name: index}
  ports:
    - {name: grpc, port: 8081, targetPort: grpc}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: index
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: index}
  maxReplicas: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: index
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: index}
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
