# Limits what all jobs together, from every namespace, may ask of one server.
# List every name and address that a job's URL could use for it, then:
#   kubectl apply -f quota.yaml
#   kubectl get lq shop-db -o yaml    # who holds it, and how many jobs wait
apiVersion: longshore.dev/v1
kind: LoadQuota
metadata: {name: shop-db}
spec:
  endpoints: ["shop-db.shop.svc:5432", "10.0.4.7:5432"]
  maxConnections: 20
  maxConcurrency: 8
  maxBytesPerSecond: 200Mi
  # Less during office hours.
  timeZone: Europe/Berlin
  windows:
    - {days: [Mon, Tue, Wed, Thu, Fri], from: "08:00", to: "18:00", maxConnections: 4, maxBytesPerSecond: 20Mi}
