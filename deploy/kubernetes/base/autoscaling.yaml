apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: any
spec:
  minReplicas: 1
  metrics:
    - type: Resource
      resource:
        name: cpu
        # A new replica takes a while to load, and the rest must carry the rise until then.
        target: {type: Utilization, averageUtilization: 60}
